"""Makes one forest of one depth from the paths that were seen and the groups that must stay."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import pairwise, zip_longest
from typing import NamedTuple

from gitopsgen.errors import DiscoveryError
from gitopsgen.formats.trees import MAX_TIERS
from gitopsgen.model.lock import Lock, LockedGroup
from gitopsgen.model.observation import Observation, SeenPath
from gitopsgen.settle.holds import Membership
from gitopsgen.settle.names import Candidate, NameAllocator, kept_names


class _SeenGroup(NamedTuple):
    """A group is known by its own name with its ancestors'. Padding borrows a neighbour's, at another tier."""

    source: int
    path: tuple[str, ...]
    tier: int
    padding: bool = False


def settle_groups(
    lock: Lock, membership: Membership, observed: Observation, pinned: Collection[str], *, keep_depth: bool
) -> tuple[dict[str, LockedGroup], dict[str, str]]:
    """The new groups, and each node's tier-0 group. `pinned` groups stay even when they have no node of their own."""
    paths, old_paths = observed.paths, lock.paths()
    leaves = {node: str(lock.nodes[node].group) for node in membership.keep_group}
    staying = {step for name in {*leaves.values(), *pinned} for step in old_paths.get(name, ())}

    aligned = _aligned(set(paths.values()))
    seen = _candidates(paths, aligned, membership)
    kept = _kept(lock, old_paths, seen, membership, staying, observed.dissolved)
    _drop_namesakes(kept, aligned, seen, lock, old_paths, staying)
    allocator = NameAllocator({*kept.values(), *staying}, membership.nodes)
    names = allocator.name_all(seen, kept)

    groups = {}
    for steps in aligned.values():
        for step, parent in zip_longest(steps, steps[1:]):
            groups[names[step]] = LockedGroup(step.tier, names[parent] if parent else None)
    shown = set(groups)
    for name in {*leaves.values(), *pinned}:
        for step in old_paths.get(name, ()):
            if step in shown:
                break
            groups[step] = lock.groups[step]
    _rejoin_roots(groups, shown, lock, old_paths)
    _pad_roots(groups, lock, allocator, keep_depth)
    return groups, leaves | {node: names[aligned[path][0]] for node, path in paths.items()}


def _aligned(paths: set[SeenPath]) -> dict[SeenPath, list[_SeenGroup]]:
    """Puts each group at one tier, its greatest distance from a node, and pads the paths that skip a tier."""
    chains, tiers = {}, defaultdict[tuple[int, tuple[str, ...]], int](int)
    for path in paths:
        named = tuple(filter(None, path.groups))
        chains[path] = [(path.source, named[index:]) for index in range(len(named))]
        for key, position in zip(chains[path], (at for at, name in enumerate(path.groups) if name), strict=True):
            tiers[key] = max(tiers[key], position)
    for source, names in sorted(tiers, key=lambda key: -len(key[1])):
        if len(names) > 1:
            tiers[source, names[1:]] = max(tiers[source, names[1:]], tiers[source, names] + 1)
    if max(tiers.values(), default=0) >= MAX_TIERS:
        raise DiscoveryError(f"the topology is deeper than the limit of {MAX_TIERS} tiers")

    aligned = {}
    for path, chain in chains.items():
        steps: list[_SeenGroup] = []
        for below, key in pairwise([chain[0], *chain]):
            steps += [_SeenGroup(*below, tier, padding=True) for tier in range(len(steps), tiers[key])]
            steps.append(_SeenGroup(*key, tiers[key]))
        aligned[path] = steps
    return aligned


def _candidates(
    paths: Mapping[str, SeenPath], aligned: Mapping[SeenPath, list[_SeenGroup]], membership: Membership
) -> dict[_SeenGroup, Candidate]:
    members = defaultdict(list)
    for node, path in paths.items():
        if node not in membership.elastic:
            members[path].append(node)
    seen: dict[_SeenGroup, Candidate] = {}
    for path, steps in aligned.items():
        for step in steps:
            if step not in seen:
                proposal = f"{step.path[0]}-t{step.tier}" if step.padding else step.path[0]
                seen[step] = Candidate(proposal, "".join(step.path[1:2]), [], step.tier, step.source)
            seen[step].members.extend(members[path])
    return seen


def _kept(
    lock: Lock,
    old_paths: Mapping[str, tuple[str, ...]],
    seen: Mapping[_SeenGroup, Candidate],
    membership: Membership,
    staying: set[str],
    dissolved: frozenset[str],
) -> dict[_SeenGroup, str]:
    old = {node: old_paths[locked.group] for node, locked in lock.nodes.items() if locked.group}
    old_depth = max((group.tier + 1 for group in lock.groups.values()), default=0)
    depth = max((step.tier + 1 for step in seen), default=0)
    proposed = {(candidate.proposal, candidate.tier) for candidate in seen.values()}
    # When a tier is put in or taken out, a group that only changes tier takes its name along.
    changing_tier = {
        name
        for name, tier in proposed
        if depth != old_depth and name in lock.groups and (name, lock.groups[name].tier) not in proposed
    } - staying
    kept: dict[_SeenGroup, str] = {}
    for tier in range(min(depth, old_depth)):
        kept |= kept_names(
            {step: candidate for step, candidate in seen.items() if step.tier == tier},
            {node: path[tier] for node, path in old.items() if node not in membership.elastic},
            {name for name, group in lock.groups.items() if group.tier == tier} - changing_tier - dissolved,
            staying,
        )
    return kept


def _drop_namesakes(
    kept: dict[_SeenGroup, str],
    aligned: Mapping[SeenPath, list[_SeenGroup]],
    seen: Mapping[_SeenGroup, Candidate],
    lock: Lock,
    old_paths: Mapping[str, tuple[str, ...]],
    staying: set[str],
) -> None:
    """Other hosts under another parent share only a name with a held group, and must not pull its nodes over."""
    parents = {step: parent for steps in aligned.values() for step, parent in pairwise(steps)}
    for step in sorted(kept.keys() & parents.keys(), key=lambda step: -step.tier):
        name = kept[step]
        if name in staying and lock.groups[name].parent not in (None, kept.get(parents[step])):
            homes = (lock.nodes[node].group for node in seen[step].members if node in lock.nodes)
            if not any(name in old_paths[home] for home in homes if home):
                del kept[step]


def _rejoin_roots(
    groups: dict[str, LockedGroup], shown: set[str], lock: Lock, old_paths: Mapping[str, tuple[str, ...]]
) -> None:
    """With every other rack or pod switched off, what remains looks like a whole fabric. It keeps its ancestors."""
    unseen = groups.keys() - shown
    for root in sorted(name for name in shown if groups[name].parent is None and name in lock.groups):
        path = old_paths[root]
        first_known = next((index for index, name in enumerate(path) if index and name in groups), None)
        if first_known and lock.groups[root].tier == groups[root].tier and path[first_known] in unseen:
            groups.update({name: lock.groups[name] for name in path[:first_known]})
            unseen.update(path[1:first_known])


def _pad_roots(groups: dict[str, LockedGroup], lock: Lock, allocator: NameAllocator, keep_depth: bool) -> None:
    """Kueue places nothing on a node that lacks a level, so a shallower tree grows to the common depth."""
    top = max((group.tier for group in (*groups.values(), *(lock.groups.values() if keep_depth else ()))), default=0)
    for root in sorted(name for name, group in groups.items() if group.parent is None):
        name = root
        for tier in range(groups[root].tier + 1, top + 1):
            old = lock.groups.get(name)
            was = old.parent if old and old.tier == tier - 1 else None
            parent = was if was and was not in groups else allocator.claim(f"{root}-t{tier}")
            allocator.taken.add(parent)
            groups[name] = LockedGroup(tier - 1, parent)
            groups[parent] = LockedGroup(tier)
            name = parent
