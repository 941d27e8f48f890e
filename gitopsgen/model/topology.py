"""The topology that outputs show: a lock with its overrides applied."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from gitopsgen.formats.names import natural
from gitopsgen.formats.trees import lineage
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
    lock: Lock

    def with_records(self, lock: Lock) -> "Topology":
        """For a lock that differs only in shards, facts or Slurm layouts: the places are not worked out again."""
        topology = Topology(lock)
        vars(topology).update(discovered=self.discovered, places=self.places, groups=self.groups)
        return topology

    @cached_property
    def discovered(self) -> dict[str, Place]:
        """Every node's place without pins, in natural order."""
        parents = {name: group.parent for name, group in self.lock.groups.items()}
        paths = {name: tuple(self.shown("group", step) for step in lineage(name, parents)) for name in parents}

        @cache
        def place(group: str | None, domain: str | None, sub_domain: str | None) -> Place:
            return Place(
                paths[group] if group else (),
                domain and self.shown("domain", domain),
                sub_domain and self.shown("subDomain", sub_domain),
            )

        nodes = ((name, self.lock.nodes[name]) for name in sorted(self.lock.nodes, key=natural))
        return {name: place(node.group, node.domain, node.sub_domain) for name, node in nodes}

    @cached_property
    def places(self) -> dict[str, Place]:
        """The placed nodes, in natural order."""
        places = dict(self.discovered)
        for node, pin in self.lock.pins.items():
            places[node] = _pinned(places[node], pin)
        return {node: place for node, place in places.items() if place != NOWHERE}

    @cached_property
    def excluded(self) -> frozenset[str]:
        return frozenset(node for node, pin in self.lock.pins.items() if pin.exclude)

    @cached_property
    def unplaced(self) -> tuple[str, ...]:
        return tuple(node for node in self.discovered if node not in self.places and node not in self.excluded)

    @cached_property
    def absent(self) -> frozenset[str]:
        """Nodes known to have no Kubernetes Node."""
        return frozenset(self.lock.members(ABSENT) or ())

    @cached_property
    def depth(self) -> int:
        return max((len(place.path) for place in self.places.values()), default=0)

    @cached_property
    def groups(self) -> dict[str, Group]:
        """By tier, closest first, and then in natural order."""
        by_path = defaultdict(list)
        for node, place in self.places.items():
            by_path[place.path].append(node)
        nodes, children, spots = defaultdict[str, list[str]](list), defaultdict(set), {}
        for path, members in by_path.items():
            for tier, name in enumerate(path):
                nodes[name] += members
                spots[name] = (tier, path[tier + 1] if tier + 1 < len(path) else None)
                if tier:
                    children[name].add(path[tier - 1])
        return {
            name: Group("group", name, tuple(nodes[name]), *spots[name], tuple(sorted(children[name], key=natural)))
            for name in sorted(nodes, key=lambda name: (spots[name][0], natural(name)))
        }

    @cached_property
    def domains(self) -> dict[str, Group]:
        nodes, children = defaultdict(list), defaultdict(list)
        for node, place in self.places.items():
            if place.domain:
                nodes[place.domain].append(node)
        for sub_domain in self.sub_domains.values():
            children[sub_domain.parent].append(sub_domain.name)
        return {
            name: Group("domain", name, tuple(nodes[name]), children=tuple(children[name]))
            for name in sorted(nodes, key=natural)
        }

    @cached_property
    def sub_domains(self) -> dict[str, Group]:
        nodes = defaultdict(list)
        for node, place in self.places.items():
            if place.sub_domain:
                nodes[place.sub_domain].append(node)
        return {
            name: Group("subDomain", name, tuple(nodes[name]), parent=self.places[nodes[name][0]].domain)
            for name in sorted(nodes, key=natural)
        }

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

    def shown(self, kind: str, name: str) -> str:
        """The name that outputs use for one in the lock."""
        return self.lock.renames.get(f"{kind}/{name}", name)

    def rack(self, place: Place) -> tuple[str, str | None] | None:
        """A place's domain and sub-domain under the lock's names, which a rename does not change."""
        if not place.domain:
            return None
        old = self._unrenamed
        sub_domain = place.sub_domain and old.get(f"subDomain/{place.sub_domain}", place.sub_domain)
        return old.get(f"domain/{place.domain}", place.domain), sub_domain

    @cached_property
    def _unrenamed(self) -> dict[str, str]:
        return {f"{key.partition('/')[0]}/{new}": key.partition("/")[2] for key, new in self.lock.renames.items()}

    def shard(self, node: str) -> int:
        return self.lock.nodes[node].shard or 0

    def group_shard(self, group: Group) -> int:
        return self.lock.group_shards.get(group.key, 0)


@dataclass(frozen=True)
class Settlement:
    """A new topology, and what settling it showed."""

    topology: Topology
    held: tuple[str, ...] = ()
    """Nodes that discovery did not show, and that keep their place."""
    findings: tuple[Finding, ...] = ()


def _pinned(place: Place, pin: Pin) -> Place:
    if pin.exclude:
        return NOWHERE
    if pin.domain:
        return Place(pin.path or place.path, pin.domain, pin.sub_domain)
    return place._replace(path=pin.path)
