"""The topology that outputs show: a lock with its overrides applied."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

from gitopsgen.formats.names import natural
from gitopsgen.model.lock import ABSENT, Lock, Pin
from gitopsgen.model.observation import Finding


class Place(NamedTuple):
    """Where a node is. `path` holds its groups, closest first."""

    path: tuple[str, ...] = ()
    domain: str | None = None
    sub_domain: str | None = None

    @property
    def home(self) -> str:
        """The closest thing that the node belongs to."""
        return self.path[0] if self.path else self.sub_domain or self.domain or ""


NOWHERE = Place()


@dataclass(frozen=True)
class Group:
    """A group of the fabric, a domain or a sub-domain. `nodes` holds every node below it."""

    kind: str
    name: str
    nodes: tuple[str, ...]
    tier: int = 0
    parent: str | None = None
    children: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return f"{self.kind}/{self.name}"


@dataclass(frozen=True)
class Topology:
    """Make one with `from_lock`.

    The other fields do not depend on the lock's shards, facts or Slurm layouts. After a change to only those,
    `replace(topology, lock=lock)` is right, and saves working out every place again.
    """

    lock: Lock
    discovered: dict[str, Place]
    """Every node's place without pins, in natural order."""
    places: dict[str, Place]
    """The nodes that have a place once pins are applied, in natural order."""
    excluded: frozenset[str]
    unplaced: tuple[str, ...]
    groups: dict[str, Group]
    """By tier, closest first, and then in natural order."""
    domains: dict[str, Group]
    sub_domains: dict[str, Group]
    depth: int
    locked_names: dict[str, str]
    """The lock's name for each renamed group, by `KIND/NEW-NAME`."""

    @classmethod
    def from_lock(cls, lock: Lock) -> Self:
        discovered = _discovered_places(lock)
        pinned = discovered | {node: _pinned(discovered[node], pin) for node, pin in lock.pins.items()}
        places = {node: place for node, place in pinned.items() if place != NOWHERE}
        excluded = frozenset(node for node, pin in lock.pins.items() if pin.exclude)
        unplaced = tuple(node for node in discovered if node not in places and node not in excluded)
        groups = _fabric_groups(places)
        depth = max((len(place.path) for place in places.values()), default=0)
        names = {f"{key.partition('/')[0]}/{new}": key.partition("/")[2] for key, new in lock.renames.items()}
        return cls(lock, discovered, places, excluded, unplaced, groups, *_domains(places), depth, names)

    @property
    def absent(self) -> frozenset[str]:
        """Nodes known to have no Kubernetes Node."""
        return frozenset(self.lock.members(ABSENT) or ())

    @property
    def every_group(self) -> list[Group]:
        return [*self.groups.values(), *self.domains.values(), *self.sub_domains.values()]

    @property
    def roots(self) -> list[Group]:
        return [group for group in self.groups.values() if group.parent is None]

    @property
    def tier_sizes(self) -> tuple[int, ...]:
        """How many groups each tier has, closest first."""
        return tuple(sum(group.tier == tier for group in self.groups.values()) for tier in range(self.depth))

    def rack(self, place: Place) -> tuple[str, str | None] | None:
        """A place's domain and sub-domain under the lock's names, which a rename does not change."""
        if not place.domain:
            return None
        old = self.locked_names
        sub_domain = place.sub_domain and old.get(f"subDomain/{place.sub_domain}", place.sub_domain)
        return old.get(f"domain/{place.domain}", place.domain), sub_domain

    def shard(self, node: str) -> int:
        return self.lock.nodes[node].shard or 0

    def group_shard(self, key: str) -> int:
        return self.lock.group_shards.get(key, 0)


@dataclass(frozen=True)
class SettledTopology:
    """What `settle` gives: the new topology, and what it noticed on the way."""

    topology: Topology
    held: tuple[str, ...] = ()
    """Nodes that discovery did not show, and that keep their place."""
    findings: tuple[Finding, ...] = ()


def _discovered_places(lock: Lock) -> dict[str, Place]:
    paths = lock.renamed_paths()

    @cache
    def place(group: str | None, domain: str | None, sub_domain: str | None) -> Place:
        return Place(
            paths[group] if group else (),
            domain and lock.renamed("domain", domain),
            sub_domain and lock.renamed("subDomain", sub_domain),
        )

    nodes = ((name, lock.nodes[name]) for name in sorted(lock.nodes, key=natural))
    return {name: place(node.group, node.domain, node.sub_domain) for name, node in nodes}


def _fabric_groups(places: dict[str, Place]) -> dict[str, Group]:
    by_path = defaultdict(list)
    for node, place in places.items():
        by_path[place.path].append(node)
    nodes, children, positions = defaultdict[str, list[str]](list), defaultdict(set), {}
    for path, members in by_path.items():
        for tier, name in enumerate(path):
            nodes[name] += members
            positions[name] = (tier, path[tier + 1] if tier + 1 < len(path) else None)
            if tier:
                children[name].add(path[tier - 1])
    return {
        name: Group("group", name, tuple(nodes[name]), *positions[name], tuple(sorted(children[name], key=natural)))
        for name in sorted(nodes, key=lambda name: (positions[name][0], natural(name)))
    }


def _domains(places: dict[str, Place]) -> tuple[dict[str, Group], dict[str, Group]]:
    """The domains, and the sub-domains."""
    sub_domains, children = {}, defaultdict(list)
    for name, nodes in _nodes_by(places, lambda place: place.sub_domain):
        sub_domains[name] = Group("subDomain", name, nodes, parent=places[nodes[0]].domain)
        children[sub_domains[name].parent].append(name)
    domains = _nodes_by(places, lambda place: place.domain)
    return {name: Group("domain", name, nodes, children=tuple(children[name])) for name, nodes in domains}, sub_domains


def _nodes_by(places: dict[str, Place], name_of: Callable[[Place], str | None]) -> list[tuple[str, tuple[str, ...]]]:
    nodes = defaultdict(list)
    for node, place in places.items():
        if name := name_of(place):
            nodes[name].append(node)
    return [(name, tuple(nodes[name])) for name in sorted(nodes, key=natural)]


def _pinned(place: Place, pin: Pin) -> Place:
    if pin.exclude:
        return NOWHERE
    if pin.domain:
        return Place(pin.path or place.path, pin.domain, pin.sub_domain)
    return place._replace(path=pin.path)
