"""Compares a Slurm topology in Git with what `scontrol show topology` prints."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from gitopsgen.formats import slurm_topology
from gitopsgen.formats.names import natural
from gitopsgen.formats.slurm_topology import SlurmTopology
from gitopsgen.tasks.verdict import Difference

_BASE_SIZE = re.compile(r"^\s*BlockName=.*\bBlockSize=([0-9]{1,9})", re.MULTILINE)
_NONE_LOADED = re.compile(r"^.*No topology information.*$", re.MULTILINE | re.IGNORECASE)


def parse_shown(text: str, name: str) -> list[SlurmTopology]:
    shown = slurm_topology.parse(_NONE_LOADED.sub("", text), name)
    if base := _BASE_SIZE.search(text):
        return [replace(shown[0], block_sizes=(int(base[1]),))]
    return shown


def slurm_differences(
    git: SlurmTopology, live: SlurmTopology, unknown: Collection[str], *, members: bool
) -> Iterator[Difference]:
    """`unknown` are nodes that Slurm does not have at all. Some releases print them, and others do not."""
    noun = "block" if git.kind == "block" else "switch"
    if not live.units or live.kind != git.kind:
        found = str(live.kind) if live.units else None
        message = f"Slurm has {f'a {found}' if found else 'no'} topology; Git has a {git.kind} topology"
        yield Difference("slurm", "different", message, (), "plugin", git.kind, found)
        return
    ours, theirs = [unit.name for unit in git.units], [unit.name for unit in live.units]
    shared = set(ours) & set(theirs)
    for name in ours:
        if name not in shared:
            yield Difference("slurm", "missing", f"{noun} {name} is not in Slurm", (), name, git=name)
    for name in theirs:
        if name not in shared:
            yield Difference("slurm", "stale", f"{noun} {name} is not in Git", (), name, live=name)

    git_parents, live_parents = _holders(git, "children"), _holders(live, "children")
    for name in ours:
        if name in shared and (wanted := git_parents.get(name)) != (found := live_parents.get(name)):
            message = f"switch {name} is under {found or 'no switch'}; Git has it under {wanted or 'none'}"
            yield Difference("slurm", "different", message, (), name, wanted, found)
    if git.kind == "block":
        yield from _block_differences(git, live, shared)
    if members:
        yield from _member_differences(git, live, unknown, noun)


def _block_differences(git: SlurmTopology, live: SlurmTopology, shared: set[str]) -> Iterator[Difference]:
    ours, theirs = ([unit.name for unit in side.units if unit.name in shared] for side in (git, live))
    if first := next((pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]), None):
        message = f"the blocks are in another order: Slurm has {first[1]} where Git has {first[0]}"
        yield Difference("slurm", "order", message, (), "blocks", ",".join(ours), ",".join(theirs))
    if git.block_sizes and live.block_sizes and git.block_sizes[0] != live.block_sizes[0]:
        wanted, found = str(git.block_sizes[0]), str(live.block_sizes[0])
        message = f"the base block size is {found}; Git has {wanted}"
        yield Difference("slurm", "different", message, (), "BlockSizes", wanted, found)


def _member_differences(
    git: SlurmTopology, live: SlurmTopology, unknown: Collection[str], noun: str
) -> Iterator[Difference]:
    ours, theirs = _holders(git, "nodes"), _holders(live, "nodes")
    alike = defaultdict(list)
    for node in sorted(ours.keys() | theirs.keys(), key=natural):
        if node not in unknown and ours.get(node) != theirs.get(node):
            alike[ours.get(node), theirs.get(node)].append(node)
    for (wanted, found), nodes in alike.items():
        kind = "missing" if found is None else "stale" if wanted is None else "different"
        message = f"in {f'{noun} {found}' if found else f'no {noun}'}; Git has {wanted or 'none'}"
        yield Difference("slurm", kind, message, tuple(nodes), wanted or found, wanted, found)


def _holders(topology: SlurmTopology, part: str) -> dict[str, str]:
    """The unit that each node or switch is in; with commas, where a file that is not ours has it in several."""
    holders = defaultdict(set)
    for unit in topology.units:
        for name in getattr(unit, part):
            holders[name].add(unit.name)
    return {name: ",".join(sorted(units)) for name, units in holders.items()}
