"""Every source that a declaration may name."""

from typing import Annotated

from pydantic import Field

from gitopsgen.model.aws_gcp_sources import AwsSource, GcpSource
from gitopsgen.model.experimental_sources import DsxSource, LambdaSource, NscaleSource
from gitopsgen.model.fabric_sources import LldpSource, NetboxSource, NetqSource, UfmSource
from gitopsgen.model.label_sources import NodeLabelsSource, NvidiaSmiSource
from gitopsgen.model.oci_nebius_sources import NebiusSource, OciSource
from gitopsgen.model.sources import InfinibandSource, ModelSource, SlurmSource

AnySource = Annotated[
    InfinibandSource
    | ModelSource
    | SlurmSource
    | NodeLabelsSource
    | NvidiaSmiSource
    | AwsSource
    | GcpSource
    | OciSource
    | NebiusSource
    | NetqSource
    | UfmSource
    | NetboxSource
    | LldpSource
    | NscaleSource
    | LambdaSource
    | DsxSource,
    Field(discriminator="source"),
]
