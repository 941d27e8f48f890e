"""The options of the `ufm` source."""

from typing import Literal, Self

from pydantic import Field, model_validator

from gitopsgen.model.spec.sources.service import FabricService, Variable


class UfmSource(FabricService):
    """NVIDIA UFM's links. `file` takes saved links, systems and ports, in any order."""

    source: Literal["ufm"]
    auth: Literal["token", "password"] = Field("token", description="An access token, or a user name and password.")
    token_env: Variable = Field("UFM_TOKEN", description="The variable that holds the access token.")
    username_env: Variable = Field("UFM_USERNAME", description="The variable that holds the user name.")
    password_env: Variable = Field("UFM_PASSWORD", description="The variable that holds the password.")

    @model_validator(mode="after")
    def _credentials_are_used(self) -> Self:
        if self.auth == "token" and self.model_fields_set & {"username_env", "password_env"}:
            raise ValueError('"usernameEnv" and "passwordEnv" need "auth: password"')
        return self
