"""The options of the `kwok` output."""

from typing import Annotated, Literal

from pydantic import Discriminator, Field, Tag

from gitopsgen.model.spec.options import DnsLabel, LabelKey, Labels, Options, Quantity
from gitopsgen.model.spec.outputs.labels import LabelOptions


class Profile(Options):
    """The shape of a simulated node."""

    cpu: Quantity = Field(description="Cores.")
    memory: Quantity = Field(description="Memory.")
    storage: Quantity = Field("100Gi", description="Ephemeral storage.")
    pods: int = Field(110, ge=1, description="How many pods fit.")
    gpus: int = Field(0, ge=0, description="The capacity of `nvidia.com/gpu`.")
    architecture: Literal["amd64", "arm64"] = Field("amd64", description="The processor's architecture.")
    labels: Labels = Field({}, description="More Node labels.")
    resources: dict[LabelKey, Quantity] = Field({}, description="More capacity, such as `rdma/ib`.")


class KwokOutput(LabelOptions):
    """The cluster's twin, as KWOK Nodes. Never apply it to the real cluster: it has the real Nodes' names."""

    profile: Annotated[
        Annotated[DnsLabel, Tag("by name")] | Annotated[Profile, Tag("written out")],
        Discriminator(lambda value: "written out" if isinstance(value, dict | Profile) else "by name"),
    ] = Field("h100", description="`cpu`, `h100`, `b200`, `gb200`, one of the fleet's own, or a profile written out.")
