"""The lock: the approved topology. It is stored data, so every later release must read what this one writes."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import ConfigDict, with_config
from pydantic.alias_generators import to_camel

from gitopsgen.formats.trees import path_to_root

FORMAT_VERSION = 1

Facts = dict[str, tuple[str, ...] | dict[str, str]]
"""Live answers by question: a list of nodes, or a value for each of some keys."""

stored = with_config(ConfigDict(alias_generator=to_camel, extra="forbid"))

ABSENT = "absent"
"""The question of which nodes are known to have no Kubernetes Node."""

UID = "uid"
"""The question of which uid each Node had when it was last seen without our labels."""


@stored
@dataclass(frozen=True, slots=True)
class LockedGroup:
    tier: int
    parent: str | None = None


@stored
@dataclass(frozen=True, slots=True)
class LockedNode:
    """Where discovery last saw a node, whatever the overrides say. One that it never placed has no group or domain."""

    group: str | None = None
    domain: str | None = None
    sub_domain: str | None = None
    shard: int | None = None
    elastic: bool = False
    labels: dict[str, str] = field(default_factory=dict)


@stored
@dataclass(frozen=True, slots=True)
class Pin:
    """Names are those that the outputs show, after renames."""

    path: tuple[str, ...] = ()
    domain: str | None = None
    sub_domain: str | None = None
    exclude: bool = False


@stored
@dataclass(frozen=True, slots=True)
class Slot:
    """A line among Slurm's blocks. One that lacks a name or a domain is padding.

    Padding with a domain is kept for that domain, and padding with a name came from a site's own file.
    """

    name: str | None = None
    domain: str | None = None
    sub_domain: str | None = None
    nodes: str = ""
    """A hostlist, only where a domain or sub-domain is split over several blocks."""


@stored
@dataclass(frozen=True)
class SlurmLayout:
    kind: Literal["tree", "block", "flat"]
    block_sizes: tuple[int, ...] = ()
    slots: tuple[Slot, ...] = ()
    roots: tuple[str, ...] = ()
    retired: tuple[str, ...] = ()
    """Names that are out of use, and that a dynamic node may still hold."""
    dynamic: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return (*(slot.name for slot in self.slots if slot.name), *self.roots, *self.retired)


@stored
@dataclass(frozen=True)
class Lock:
    groups: dict[str, LockedGroup] = field(default_factory=dict)
    nodes: dict[str, LockedNode] = field(default_factory=dict)
    pins: dict[str, Pin] = field(default_factory=dict)
    renames: dict[str, str] = field(default_factory=dict)
    """The new name by `KIND/OLD`, where the kind is group, domain or subDomain."""
    released: dict[str, int] = field(default_factory=dict)
    """The shard of each node that left the topology while its Node may still carry our labels."""
    shards: int = 1
    group_shards: dict[str, int] = field(default_factory=dict)
    """By `KIND/NAME`, for those outside shard 0."""
    facts: Facts = field(default_factory=dict)
    slurm: dict[str, SlurmLayout] = field(default_factory=dict)
    """By `OUTPUT/TOPOLOGY`."""

    def paths(self) -> dict[str, tuple[str, ...]]:
        """Each group with the groups above it, closest first."""
        parents = {name: group.parent for name, group in self.groups.items()}
        return {name: path_to_root(name, parents) for name in parents}

    def renamed(self, kind: str, name: str) -> str:
        """The name that outputs use for one in the lock."""
        return self.renames.get(f"{kind}/{name}", name)

    def renamed_paths(self) -> dict[str, tuple[str, ...]]:
        return {name: tuple(self.renamed("group", step) for step in path) for name, path in self.paths().items()}

    def members(self, question: str) -> tuple[str, ...] | None:
        """None until discovery has answered the question."""
        answer = self.facts.get(question)
        return None if answer is None else tuple(answer)

    def values(self, question: str) -> dict[str, str] | None:
        answer = self.facts.get(question)
        return answer if isinstance(answer, dict) else None
