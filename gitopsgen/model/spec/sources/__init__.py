"""Every source that a declaration may name."""

from typing import Annotated

from pydantic import Field

from gitopsgen.model.spec.sources.aws import AwsSource
from gitopsgen.model.spec.sources.dsx import DsxSource
from gitopsgen.model.spec.sources.gcp import GcpSource
from gitopsgen.model.spec.sources.infiniband import InfinibandSource
from gitopsgen.model.spec.sources.lambda_cloud import LambdaSource
from gitopsgen.model.spec.sources.lldp import LldpSource
from gitopsgen.model.spec.sources.model import ModelSource
from gitopsgen.model.spec.sources.nebius import NebiusSource
from gitopsgen.model.spec.sources.netbox import NetboxSource
from gitopsgen.model.spec.sources.netq import NetqSource
from gitopsgen.model.spec.sources.node_labels import NodeLabelsSource
from gitopsgen.model.spec.sources.nscale import NscaleSource
from gitopsgen.model.spec.sources.nvidia_smi import NvidiaSmiSource
from gitopsgen.model.spec.sources.oci import OciSource
from gitopsgen.model.spec.sources.slurm import SlurmSource
from gitopsgen.model.spec.sources.ufm import UfmSource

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
