"""Resolves a declaration's overrides. They go into the lock beside the discovered places, never over them."""

from collections import defaultdict
from dataclasses import replace

from gitopsgen.errors import InputError, suggestion
from gitopsgen.formats import hostlist
from gitopsgen.formats.names import group_name
from gitopsgen.formats.node_patterns import NodeSelection
from gitopsgen.model.cluster import Cluster, Override
from gitopsgen.model.lock import Lock, Pin
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.inventories import ListInventory
from gitopsgen.model.topology import NOWHERE, Place, Topology


def pinned_groups(cluster: Cluster) -> set[str]:
    """The groups that pins lead to, under the lock's names."""
    overrides = cluster.spec.overrides
    old_names = {override.rename: override.group for override in overrides if override.rename and override.group}
    targets = [name for override in overrides if override.nodes for name in (override.group, *override.path) if name]
    return {old_names.get(name, name) for name in targets}


def apply_overrides(cluster: Cluster, lock: Lock, approved: Lock) -> tuple[Topology, list[Finding]]:
    resolver = _Resolver(cluster, lock)
    numbered, unmatched = _spelled_out(cluster, lock)
    for where, override in numbered:
        if override.rename:
            resolver.rename(override, where, approved)
    resolver.index_groups()
    if resolver.groups_are_domains:
        resolver.rename_group_domains()
    # Paths go first, since they make groups that other pins may name.
    for where, override in sorted(numbered, key=lambda item: not item[1].path):
        if override.nodes:
            resolver.pin(override, where)
    if resolver.groups_are_domains:
        resolver.pin_group_domains()
    topology = Topology.from_lock(resolver.lock)
    if problems := resolver.problems or _name_clashes(cluster, topology) or _split_sub_domains(cluster, topology):
        raise InputError(*problems)
    return topology, [*unmatched, *resolver.findings, *_disagreements(topology, numbered)]


def _spelled_out(cluster: Cluster, lock: Lock) -> tuple[list[tuple[str, Override]], list[Finding]]:
    """Each override and its line, with nodes in place of its patterns.

    A pattern gives way to an override that names the node, so that one can be the exception to the other.
    """
    overrides, findings = cluster.spec.overrides, []
    selections = [NodeSelection.of(override.nodes) for override in overrides]
    numbered, excluded = [], set[str]()
    for index, (override, selection) in enumerate(zip(overrides, selections, strict=True)):
        where = cluster.where("overrides", index)
        if selection.patterns:
            rivals = (theirs for other, theirs in zip(overrides, selections, strict=True) if _overlap(override, other))
            taken = {node for theirs in rivals for node in theirs.names} | (excluded if override.exclude else set())
            taken.difference_update(selection.names)
            picked = selection.pick(lock.nodes)
            findings += [Finding("override", f"{where}: {pattern} matches no node") for pattern in picked.unmatched]
            excluded.update(picked.nodes if override.exclude else ())
            override = override.model_copy(update={"nodes": tuple(n for n in picked.nodes if n not in taken)})
        numbered.append((where, override))
    return numbered, findings


def _overlap(one: Override, other: Override) -> bool:
    """Whether one node cannot have both."""
    both_place = all(item.group or item.path for item in (one, other))
    both_give_domains = all(item.domain or item.sub_domain for item in (one, other))
    return one.exclude or other.exclude or both_place or both_give_domains


class _Resolver:
    def __init__(self, cluster: Cluster, lock: Lock) -> None:
        self.pins: dict[str, Pin] = {}
        self.renames: dict[str, str] = {}
        self.lock = replace(lock, pins=self.pins, renames=self.renames)
        self.closed = isinstance(cluster.spec.inventory, ListInventory)
        self.groups_are_domains = cluster.spec.domains.taken_from == "tier-0"
        self.problems: list[str] = []
        self.findings: list[Finding] = []
        self.paths: dict[str, tuple[str, ...]] = {}
        declared = max((len(override.path) for override in cluster.spec.overrides), default=0)
        self.depth = max((group.tier + 1 for group in lock.groups.values()), default=declared)

    def rename(self, override: Override, where: str, approved: Lock) -> None:
        nodes = self.lock.nodes.values()
        if override.group:
            kind, old, known = "group", override.group, set(self.lock.groups)
        elif override.domain:
            kind, old, known = "domain", override.domain, {node.domain for node in nodes if node.domain}
        else:
            kind, old, known = "subDomain", str(override.sub_domain), {n.sub_domain for n in nodes if n.sub_domain}
        key, new = f"{kind}/{old}", str(override.rename)
        if key in self.renames:
            self.problems.append(f"{where}: {old} is already renamed to {self.renames[key]}")
        elif old not in known and key not in approved.renames:
            self.problems.append(f'{where}: there is no {kind} "{old}" to rename{suggestion(old, known)}')
        elif old not in known:
            self.findings.append(Finding("override", f"{where}: {kind} {old} is gone; remove this override"))
        self.renames[key] = new

    def index_groups(self) -> None:
        paths = self.lock.renamed_paths()
        # A renamed group answers to both of its names.
        self.paths = paths | {path[0]: path for path in paths.values()}

    def rename_group_domains(self) -> None:
        """A domain that is a group takes the group's new name, unless it was given its own."""
        for name, group in self.lock.groups.items():
            if group.tier == 0 and (new := self.renames.get(f"group/{name}")):
                self.renames.setdefault(f"domain/{name}", new)

    def pin_group_domains(self) -> None:
        """A node that is pinned to a group joins that group's domain, unless a source or a pin gives it another."""
        old_names = {self.lock.renamed("group", name): name for name in self.lock.groups}
        for node, pin in self.pins.items():
            found = self.lock.nodes[node]
            if pin.path and not pin.domain and found.domain in (None, found.group):
                domain = self.lock.renamed("domain", old_names.get(pin.path[0], pin.path[0]))
                self.pins[node] = replace(pin, domain=domain)

    def pin(self, override: Override, where: str) -> None:
        try:
            path = self._path(override)
        except ValueError as error:
            self.problems.append(f"{where}: {error}")
            return
        if unknown := [node for node in override.nodes if node not in self.lock.nodes]:
            if self.closed and not override.exclude:
                hint = suggestion(unknown[0], self.lock.nodes)
                self.problems.append(f"{where}: {hostlist.brief(unknown)} is not in the inventory{hint}")
            else:
                self.findings.append(
                    Finding(
                        "override", f"{where}: there is no such node, so the override has no effect", tuple(unknown)
                    )
                )
        for node in override.nodes:
            if node in self.lock.nodes and (problem := self._pin_node(node, override, path)):
                self.problems.append(f"{where}: {problem}")
                return

    def _pin_node(self, node: str, override: Override, path: tuple[str, ...]) -> str | None:
        earlier = self.pins.get(node, Pin())
        domain = override.domain or (override.sub_domain and self.lock.nodes[node].domain)
        if override.sub_domain and not domain:
            return f'{node} has no domain, so give "domain" with "subDomain"'
        if node in self.pins and (override.exclude or earlier.exclude or (path and earlier.path)):
            return f"another override already says where {node} goes"
        if domain and earlier.domain:
            return f"another override already gives {node} a domain"
        self.pins[node] = Pin(
            path or earlier.path,
            self.lock.renamed("domain", domain) if domain else earlier.domain,
            self.lock.renamed("subDomain", override.sub_domain) if override.sub_domain else earlier.sub_domain,
            override.exclude,
        )
        return None

    def _path(self, override: Override) -> tuple[str, ...]:
        if override.group:
            if override.group not in self.paths:
                leaves = [name for name, path in self.paths.items() if len(path) == self.depth]
                raise ValueError(
                    f'there is no group "{override.group}"{suggestion(override.group, leaves)} '
                    f"(to make a new one, write path: [{override.group}, PARENT])"
                )
            if len(self.paths[override.group]) < self.depth:
                raise ValueError(f"{override.group} is above tier 0. Write path: [NEW-GROUP, {override.group}].")
            return self.paths[override.group]
        return self._new_path(override.path) if override.path else ()

    def _new_path(self, names: tuple[str, ...]) -> tuple[str, ...]:
        first_known = next((index for index, name in enumerate(names) if name in self.paths), len(names))
        new, above = names[:first_known], self.paths[names[first_known]] if first_known < len(names) else ()
        if tuple(self.lock.renamed("group", name) for name in names[first_known:]) != above[: len(names) - first_known]:
            raise ValueError(f"{names[first_known]} exists, and its path is [{', '.join(above)}]")
        if len(new) + len(above) > self.depth or len(set(new)) < len(new):
            raise ValueError(f"the path must have at most {self.depth} groups, all different, counting those above it")
        if not new and len(above) < self.depth:
            raise ValueError(f"{names[0]} is above tier 0. Write path: [NEW-GROUP, {names[0]}].")
        padding = tuple(group_name(f"{new[-1]}-t{tier}") for tier in range(len(new), self.depth - len(above)))
        path = (*new, *padding, *above)
        for tier, name in enumerate(path):
            if self.paths.setdefault(name, path[tier:]) != path[tier:]:
                raise ValueError(f"{name} is already the name of another group")
        return path


def _name_clashes(cluster: Cluster, topology: Topology) -> list[str]:
    lock, where = topology.lock, cluster.where("overrides")
    originals = {f"group/{name}" for name in lock.groups}
    originals |= {f"domain/{node.domain}" for node in lock.nodes.values() if node.domain}
    originals |= {f"subDomain/{node.sub_domain}" for node in lock.nodes.values() if node.sub_domain}
    owners = defaultdict(list)
    for kind, _, name in (key.partition("/") for key in sorted(originals)):
        owners[kind, lock.renamed(kind, name)].append(name)
    problems = [
        f"{where}: {' and '.join(names)} would both be called {shown}. Choose another name."
        for (_, shown), names in owners.items()
        if len(names) > 1
    ]
    hosts = {node.lower() for node in lock.nodes}
    # Kueue silently leaves out a node that has the name of a topology domain.
    return problems + [
        f"{where}: {group.kind} {group.name} has the name of a node. Give it another with an override: "
        f"{{{group.kind}: {group.name}, rename: NEW-NAME, reason: ...}}"
        for group in topology.every_group
        if group.name.lower() in hosts
    ]


def _split_sub_domains(cluster: Cluster, topology: Topology) -> list[str]:
    domains = defaultdict(set)
    for place in topology.places.values() if topology.lock.pins else ():
        if place.domain and place.sub_domain:
            domains[place.sub_domain].add(place.domain)
    return [
        f"{cluster.where('overrides')}: sub-domain {name} would be in both {' and '.join(sorted(parents))}. "
        "Pin the nodes to a sub-domain of their domain, or to a new one."
        for name, parents in domains.items()
        if len(parents) > 1
    ]


def _disagreements(topology: Topology, overrides: list[tuple[str, Override]]) -> list[Finding]:
    findings = []
    for where, override in overrides:
        by_message = defaultdict(list)
        for node in () if override.exclude else override.nodes:
            if node in topology.places:
                by_message[_comparison(override, topology.places[node], topology.discovered.get(node, NOWHERE))].append(
                    node
                )
        findings += [Finding("override", f"{message} ({where})", tuple(nodes)) for message, nodes in by_message.items()]
    return findings


def _comparison(override: Override, pinned: Place, found: Place) -> str:
    if pinned == found:
        return "discovery agrees with the override, so you can remove it"
    if (override.group or override.path) and pinned.path != found.path:
        ours, theirs = pinned.path[0], "".join(found.path[:1])
    else:
        ours, theirs = ("/".join(filter(None, (place.domain, place.sub_domain))) for place in (pinned, found))
    return f"pinned to {ours or pinned.home}, but discovery says {theirs or 'nothing'}: {override.reason}"
