"""The options of sources whose contracts no vendor has published, or that may yet change."""

from typing import Literal, Self

from pydantic import Field, model_validator

from gitopsgen.model.spec.options import Hosts, Text, Texts
from gitopsgen.model.spec.sources.service import ServiceOptions, Url, Variable


def _require(options: ServiceOptions, **values: object) -> None:
    if not options.file and (missing := [f'"{key}"' for key, value in values.items() if not value]):
        raise ValueError(f'give {" and ".join(missing)}, or a saved reply in "file"')


class NscaleSource(ServiceOptions):
    """Experimental. Nscale's Radar or Reservation API; `url` is that API's address."""

    source: Literal["nscale"]
    api: Literal["radar", "reservation"] = Field("radar", description="Radar has whole paths, Reservation only pods.")
    organization: Text | None = Field(None, description="The organization's id.")
    regions: Texts = Field((), description="Region ids. Radar needs one or more; Reservation's default is all.")
    token_env: Variable = Field("NSCALE_TOKEN", description="The variable that holds the bearer token.")
    instance_api_url: Url | None = Field(None, description="The API that names Radar's instances.")
    names_from: Literal["instances", "placements"] = Field("instances", description="Which list there has the names.")

    @model_validator(mode="after")
    def _can_call(self) -> Self:
        radar = {"url": self.url, "regions": self.regions} if self.api == "radar" else {}
        _require(self, organization=self.organization, **radar)
        return self


class LambdaSource(ServiceOptions):
    """Experimental. Lambda's instance topology, with an API key or a workload identity."""

    source: Literal["lambda"]
    workspace_id: Text | None = Field(None, description="The workspace that holds the instances.")
    regions: Texts = Field((), description="Default: the `topology.kubernetes.io/region` labels of the Nodes.")
    token_env: Variable = Field("LAMBDA_API_KEY", description="The variable that holds the API key.")
    identity_lrn: Text | None = Field(
        None,
        description="Exchange a JWT for this identity's key. "
        "Default with no API key: `$LAMBDA_IDENTITY_LRN`, then `$LAMBDA_ROLE_LRN`.",
    )
    identity_token_env: Variable | None = Field(
        None,
        description="The variable that holds the JWT. "
        "Default: the file `$LAMBDA_WORKLOAD_IDENTITY_TOKEN_FILE`, then the one that Lambda mounts in a pod.",
    )

    @model_validator(mode="after")
    def _can_call(self) -> Self:
        _require(self, workspaceId=self.workspace_id)
        return self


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
        _require(self, url=self.url, **(oauth2 if self.auth == "oauth2" else {}))
        return self
