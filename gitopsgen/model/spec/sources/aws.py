"""The options of the `aws` source."""

from typing import Annotated, Literal

from pydantic import Field

from gitopsgen.model.spec.options import Texts, each_like
from gitopsgen.model.spec.sources.service import ServiceOptions

_Regions = Annotated[Texts, each_like(r"[a-z]+(-[a-z]+)+-[0-9]+", 'a region, such as us-east-1; zones go in "zones"')]


class AwsSource(ServiceOptions):
    """EC2's DescribeInstanceTopology. Patterns are shell-style (`p5*`), and apply to a saved reply too."""

    extra = "aws"
    source: Literal["aws"]
    regions: _Regions = Field((), description="The regions to ask. Default: `$AWS_REGION`, then the SDK's own.")
    zones: Texts = Field((), description="Only instances whose availability zone or zone id matches.")
    instance_types: Texts = Field((), description="Only instances whose type matches.")
    placement_groups: Texts = Field((), description="Only instances whose placement group matches.")
    domain: Literal["capacityBlock", "none"] = Field(
        "capacityBlock", description="What stands for the NVLink domain. UltraServers have a capacity block id."
    )
