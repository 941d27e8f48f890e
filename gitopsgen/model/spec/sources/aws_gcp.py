"""The options of the sources for AWS and Google Cloud."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from gitopsgen.model.spec.options import Text, Texts, text_where
from gitopsgen.model.spec.sources.service import ServiceOptions


def _each(pattern: str, rule: str) -> AfterValidator:
    def check(names: tuple[str, ...]) -> tuple[str, ...]:
        if bad := next((name for name in names if not re.fullmatch(pattern, name)), None):
            raise ValueError(f'"{bad[:80]}" is not {rule}')
        return tuple(dict.fromkeys(names))

    return AfterValidator(check)


_Regions = Annotated[Texts, _each(r"[a-z]+(-[a-z]+)+-[0-9]+", 'a region, such as us-east-1; zones go in "zones"')]
_Zones = Annotated[Texts, _each(r"[a-z]+(-[a-z]+)+[0-9]+-[a-z0-9]+", "a zone, such as us-central1-a")]
_Project = Annotated[
    str,
    text_where(
        lambda text: re.fullmatch(r"([a-z0-9.-]+:)?[a-z0-9][a-z0-9-]*", text) is not None,
        "a project id, as `gcloud projects list` shows it",
    ),
]


class AwsSource(ServiceOptions):
    """EC2's DescribeInstanceTopology. Patterns are shell-style (`p5*`), and apply to a saved reply too."""

    source: Literal["aws"]
    regions: _Regions = Field((), description="The regions to ask. Default: `$AWS_REGION`, then the SDK's own.")
    zones: Texts = Field((), description="Only instances whose availability zone or zone id matches.")
    instance_types: Texts = Field((), description="Only instances whose type matches.")
    placement_groups: Texts = Field((), description="Only instances whose placement group matches.")
    domain: Literal["capacityBlock", "none"] = Field(
        "capacityBlock", description="What stands for the NVLink domain. UltraServers have a capacity block id."
    )


class GcpSource(ServiceOptions):
    """The physical host topology of Compute Engine's instances."""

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
