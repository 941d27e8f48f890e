"""The options of the `nebius` source."""

from typing import Literal, Self

from pydantic import Field, model_validator

from gitopsgen.model.spec.options import Text, Texts
from gitopsgen.model.spec.sources.service import ServiceOptions


class NebiusSource(ServiceOptions):
    """The compute instances of Nebius projects."""

    extra = "nebius"
    source: Literal["nebius"]
    projects: Texts = Field((), description='Project ids. Needed unless there is a "file".')
    profile: Text | None = Field(None, description="A profile of the Nebius CLI, in place of `NEBIUS_IAM_TOKEN`.")
    instance_credentials: bool = Field(
        False, description="Allow a profile that gets its token from this machine's metadata service."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.file and not self.projects:
            raise ValueError('give "projects", the ids of the projects to list, or "file", a saved reply')
        if self.insecure_skip_verify:
            raise ValueError('gRPC cannot skip the check of a certificate; give "caBundle" for "insecureSkipVerify"')
        if self.url and self.url.rstrip("/").count("/") > 2:
            raise ValueError('a gRPC address has no path: give "url" as https://HOST:PORT')
        return self
