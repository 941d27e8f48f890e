"""Every source that a declaration may name."""

from typing import Annotated

from pydantic import Field

from gitopsgen.model.spec.sources.aws_gcp import AwsSource, GcpSource
from gitopsgen.model.spec.sources.base import InfinibandSource, ModelSource, SlurmSource
from gitopsgen.model.spec.sources.experimental import DsxSource, LambdaSource, NscaleSource
from gitopsgen.model.spec.sources.fabric import LldpSource, NetboxSource, NetqSource, UfmSource
from gitopsgen.model.spec.sources.label import NodeLabelsSource, NvidiaSmiSource
from gitopsgen.model.spec.sources.oci_nebius import NebiusSource, OciSource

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
