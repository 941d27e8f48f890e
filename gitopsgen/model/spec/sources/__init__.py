"""Every source that a declaration may name."""

from functools import cache
from pkgutil import resolve_name
from typing import Annotated, Any, Union

from pydantic import Field

from gitopsgen.model.spec.sources.base import SourceOptions
from gitopsgen.model.spec.when_used import WhenUsed

SOURCES = {
    "infiniband": "infiniband:InfinibandSource",
    "model": "model:ModelSource",
    "slurm": "slurm:SlurmSource",
    "nodeLabels": "node_labels:NodeLabelsSource",
    "nvidiaSmi": "nvidia_smi:NvidiaSmiSource",
    "hostnames": "hostnames:HostnamesSource",
    "aws": "aws:AwsSource",
    "gcp": "gcp:GcpSource",
    "oci": "oci:OciSource",
    "nebius": "nebius:NebiusSource",
    "netq": "netq:NetqSource",
    "ufm": "ufm:UfmSource",
    "netbox": "netbox:NetboxSource",
    "lldp": "lldp:LldpSource",
    "nscale": "nscale:NscaleSource",
    "lambda": "lambda_cloud:LambdaSource",
    "dsx": "dsx:DsxSource",
}
"""For each, a module here and its options class. The module of that name in discovery/sources/ reads the source."""


def options_of(source: str) -> type[SourceOptions]:
    """The class loads only now, since most runs use one or two sources."""
    options: type[SourceOptions] = resolve_name(f"{__name__}.{SOURCES[source]}")
    return options


@cache
def _one_of(*sources: str) -> Any:
    return Annotated[Union[tuple(map(options_of, sources))], Field(discriminator="source")]  # noqa: UP007 (`|` takes no tuple)


def _kind_of(value: Any) -> Any:
    source = value.get("source") if isinstance(value, dict) else None
    return _one_of(source) if isinstance(source, str) and source in SOURCES else _one_of(*SOURCES)


AnySource = Annotated[SourceOptions, WhenUsed(_kind_of)]
