"""What discovery saw in one run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from gitopsgen.model.cabling import SeenFabric
from gitopsgen.model.lock import Facts

FROZEN = "frozen"
"""The kind of finding that says what a freeze keeps back."""


@dataclass(frozen=True)
class Finding:
    """Something for a person to look at. It goes to the run's report, never into a committed file."""

    kind: str
    message: str
    nodes: tuple[str, ...] = ()
    details: tuple[str, ...] = ()
    """The whole of a list that the message cuts short."""


class SeenPath(NamedTuple):
    """Groups under the source's own names, closest first. An empty name is a tier that the source skips."""

    source: int
    groups: tuple[str, ...]


class SeenDomain(NamedTuple):
    domain: str
    sub_domain: str | None = None


class SeenBlocks(NamedTuple):
    """A site's own blocks, in order and with the empty ones."""

    names: tuple[str, ...]
    sizes: tuple[int, ...]


class Software(NamedTuple):
    """What a Node says that it runs, in its vendor's words; empty where it does not say."""

    kubelet: str
    os_image: str
    kernel: str
    is_gpu_node: bool
    """It matches `stack.gpu.nodeSelector`, or there is none."""


@dataclass(frozen=True)
class Observation:
    """Everything is keyed by the inventory's node names."""

    paths: Mapping[str, SeenPath] = field(default_factory=dict)
    domains: Mapping[str, SeenDomain] = field(default_factory=dict)
    labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    listed: tuple[str, ...] = ()
    """The nodes that exist now, placed or not."""
    elastic: frozenset[str] = frozenset()
    """Those of them that match the elastic label selector."""
    existing: frozenset[str] | None = None
    """Every Kubernetes Node, selected or not; None if the inventory cannot tell."""
    unsynced: Mapping[str, str] = field(default_factory=dict)
    """The uid of each of them that our manifest has not been applied to."""
    facts: Facts = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    blocks: SeenBlocks | None = None
    outside_slurm: frozenset[str] = frozenset()
    """Listed nodes that sinfo shows in no partition at all, so that it says nothing about them."""
    software: Mapping[str, Software] | None = None
    """Of the real Nodes of a `kubernetes` inventory; None if nobody asked."""
    dissolved: frozenset[str] = frozenset()
    """Locked groups whose name no part may keep: it is that of a switch which turned out to be no leaf."""
    fabrics: tuple[SeenFabric, ...] = field(default=(), compare=False, repr=False)
    """One for each source that returns cables. No rendered file depends on them."""
