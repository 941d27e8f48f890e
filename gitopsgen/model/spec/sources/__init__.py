"""Every source that a declaration may name."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Union, get_args

from pydantic import Field

from gitopsgen.model.spec.sources.base import SourceOptions

# Each line is a module here and its options class. The module of that name in discovery/sources/ reads the source.
_TABLE = (
    "infiniband:InfinibandSource",
    "model:ModelSource",
    "slurm:SlurmSource",
    "node_labels:NodeLabelsSource",
    "nvidia_smi:NvidiaSmiSource",
    "hostnames:HostnamesSource",
    "aws:AwsSource",
    "gcp:GcpSource",
    "oci:OciSource",
    "nebius:NebiusSource",
    "netq:NetqSource",
    "ufm:UfmSource",
    "netbox:NetboxSource",
    "lldp:LldpSource",
    "nscale:NscaleSource",
    "lambda_cloud:LambdaSource",
    "dsx:DsxSource",
)
_CLASSES: tuple[type[SourceOptions], ...] = tuple(resolve_name(f"{__name__}.{line}") for line in _TABLE)

SOURCES = {get_args(options.model_fields["source"].annotation)[0]: options for options in _CLASSES}
"""Each options class, by the name that a declaration gives as `source`."""

if TYPE_CHECKING:
    AnySource = SourceOptions
else:
    AnySource = Annotated[Union[_CLASSES], Field(discriminator="source")]  # noqa: UP007 (`|` takes no tuple)
