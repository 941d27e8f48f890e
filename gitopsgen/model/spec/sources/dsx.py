"""The options of the `dsx` source."""

from typing import Literal, Self

from pydantic import Field, model_validator

from gitopsgen.model.spec.options import Hosts, Text, Texts
from gitopsgen.model.spec.sources.service import ServiceOptions, Url, Variable, require_unless_saved


class DsxSource(ServiceOptions):
    """Experimental. The topology API of NVIDIA DSX."""

    source: Literal["dsx"]
    vpc_id: Text | None = Field(None, description="Ask for all nodes of this VPC.")
    node_ids: Hosts = Field((), description="Without `vpcId`, the nodes to ask for. Default: the inventory's names.")
    auth: Literal["token", "oauth2", "none"] = Field("token", description="`none` is for a sidecar that signs in.")
    token_env: Variable = Field("DSX_TOKEN", description="The variable that holds the bearer token.")
    token_url: Url | None = Field(None, description="For `oauth2`: the token endpoint.")
    client_id: Text | None = Field(None, description="For `oauth2`: the client's id.")
    client_secret_env: Variable = Field("DSX_CLIENT_SECRET", description="For `oauth2`: the variable with its secret.")
    scopes: Texts = Field((), description="For `oauth2`: the scopes to ask for.")

    @model_validator(mode="after")
    def _can_call(self) -> Self:
        oauth2 = {"tokenUrl": self.token_url, "clientId": self.client_id}
        if self.auth != "oauth2" and any(oauth2.values()):
            raise ValueError('"tokenUrl" and "clientId" need "auth: oauth2"')
        if self.vpc_id and self.node_ids:
            raise ValueError('give "vpcId" or "nodeIds", not both')
        require_unless_saved(self, url=self.url, **(oauth2 if self.auth == "oauth2" else {}))
        return self
