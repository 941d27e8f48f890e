"""The options of the `lambda` source."""

from typing import Literal, Self

from pydantic import Field, model_validator

from gitopsgen.model.spec.options import Text, Texts
from gitopsgen.model.spec.sources.service import ServiceOptions, Variable, require_unless_saved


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
        require_unless_saved(self, workspaceId=self.workspace_id)
        return self
