"""What a source returns: each host's path, or cables, under the source's own names."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from gitopsgen.model.cabling import Cabling
from gitopsgen.model.observation import Finding, SeenBlocks


@dataclass(frozen=True, slots=True)
class SeenPlace:
    """Where a source sees one host. With no path and no domain, it knows the host and has no topology for it."""

    path: tuple[str, ...] = ()
    """Closest first. An empty name is a tier that this host skips."""
    domain: str | None = None
    sub_domain: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Answer:
    places: dict[str, SeenPlace] = field(default_factory=dict)
    """By host name or instance id."""
    cabling: Cabling | None = None
    findings: list[Finding] = field(default_factory=list)
    blocks: SeenBlocks | None = None
    optional_tiers: int = 0
    """This many of the closest tiers count only if a node of the inventory has them."""

    @cached_property
    def hosts(self) -> set[str]:
        cabled = {cable.host for cable in self.cabling.cables if cable.host} if self.cabling else set()
        return cabled | self.places.keys()
