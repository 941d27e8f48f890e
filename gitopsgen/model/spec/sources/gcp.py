"""The options of the `gcp` source."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gitopsgen.model.spec.options import Text, Texts, each_like, text_like
from gitopsgen.model.spec.sources.service import ServiceOptions

_Zones = Annotated[Texts, each_like(r"[a-z]+(-[a-z]+)+[0-9]+-[a-z0-9]+", "a zone, such as us-central1-a")]
_Project = Annotated[
    str, text_like(r"([a-z0-9.-]+:)?[a-z0-9][a-z0-9-]*", "a project id, as `gcloud projects list` shows it")
]


class GcpSource(ServiceOptions):
    """The physical host topology of Compute Engine's instances."""

    extra = "gcp"
    source: Literal["gcp"]
    project: _Project | None = Field(None, description="The project's id. It is never taken from the credentials.")
    zones: _Zones = Field((), description="Only these zones. Default: all of the project's.")
    filter: Text | None = Field(None, description='A filter for the API, such as `labels.pool = "gpu"`.')
    domain: Literal["subblock", "none"] = Field(
        "none", description="What stands for the NVLink domain. A sub-block is one on A4X machines only."
    )

    @model_validator(mode="after")
    def _has_input(self) -> Self:
        if not self.file and not self.project:
            raise ValueError('give "project", or "file", a saved list of instances')
        if self.file and self.filter:
            raise ValueError('the API applies "filter", so it has no effect on "file"; filter when you save the list')
        return self
