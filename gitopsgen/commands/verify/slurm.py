"""Compares a Slurm topology in Git with what `scontrol show topology` prints."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from gitopsgen.commands.verify.report import Difference
from gitopsgen.discovery.clients.command import run_command
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats import slurm_topology
from gitopsgen.formats.names import natural
from gitopsgen.formats.slurm_topology import SlurmTopology
from gitopsgen.formats.text import one_line

_SCONTROL_SECONDS = 120
_NO_SCONTROL = 'Install it, give the output a "scontrol" command, or pass --topology FILE or --only kubernetes.'
_BASE_SIZE = re.compile(r"^\s*BlockName=.*\bBlockSize=([0-9]{1,9})", re.MULTILINE)
_NONE_LOADED = re.compile(r"^.*No topology information.*$", re.MULTILINE | re.IGNORECASE)


class Scontrol:
    """Asks a running Slurm."""

    def __init__(self, command: Sequence[str], folder: Path) -> None:
        self._command, self._folder = command or ("scontrol",), folder

    def topology(self, name: str | None) -> SlurmTopology:
        answer, stderr = self._show("topology", *([name] if name else []))
        complaint = _NONE_LOADED.sub("", stderr).strip()
        # scontrol exits with 0 when slurmctld is down. One that is up and has no topology still lists its nodes.
        if complaint and not answer.strip() and not self.nodes:
            raise DiscoveryError(
                f"scontrol got no answer from Slurm: {one_line(complaint.splitlines()[-1])[-400:]}. "
                "Check slurmctld with `scontrol ping`, and run again."
            )
        return parse_shown(answer, "output of scontrol")[0]

    @cached_property
    def nodes(self) -> set[str]:
        """Empty if Slurm does not say."""
        try:
            return set(re.findall(r"^NodeName=(\S+)", self._show("nodes")[0], re.MULTILINE))
        except DiscoveryError:
            return set()

    def _show(self, *arguments: str) -> tuple[str, str]:
        command = (*self._command, "show", *arguments)
        return run_command(command, self._folder, _SCONTROL_SECONDS, "output of scontrol", _NO_SCONTROL)


def parse_shown(text: str, name: str) -> list[SlurmTopology]:
    shown = slurm_topology.parse(_NONE_LOADED.sub("", text), name)
    if base := _BASE_SIZE.search(text):
        return [replace(shown[0], block_sizes=(int(base[1]),))]
    return shown


def slurm_differences(
    git: SlurmTopology, live: SlurmTopology, unknown: Collection[str], *, members: bool
) -> Iterator[Difference]:
    """`unknown` are nodes that Slurm does not have at all. Some releases print them, and others do not."""
    if not live.units or live.kind != git.kind:
        found = str(live.kind) if live.units else None
        message = f"Slurm has {f'a {found}' if found else 'no'} topology; Git has a {git.kind} topology"
        yield Difference("slurm", "different", message, (), "plugin", git.kind, found)
        return
    ours, theirs = [unit.name for unit in git.units], [unit.name for unit in live.units]
    shared = set(ours) & set(theirs)
    for name in ours:
        if name not in shared:
            yield Difference("slurm", "missing", f"{git.unit_noun} {name} is not in Slurm", (), name, git=name)
    git_parents, live_parents = _containing_units(git, "children"), _containing_units(live, "children")
    for name in theirs:
        # A skeleton has only the roots. Dynamic nodes make the switches below them.
        if name not in shared and (members or name not in live_parents):
            yield Difference("slurm", "stale", f"{git.unit_noun} {name} is not in Git", (), name, live=name)

    for name in ours:
        if name in shared and (wanted := git_parents.get(name)) != (found := live_parents.get(name)):
            message = f"switch {name} is under {found or 'no switch'}; Git has it under {wanted or 'none'}"
            yield Difference("slurm", "different", message, (), name, wanted, found)
    if git.kind == "block":
        yield from _block_differences(git, live, shared)
    if members:
        yield from _member_differences(git, live, unknown)


def _block_differences(git: SlurmTopology, live: SlurmTopology, shared: set[str]) -> Iterator[Difference]:
    ours, theirs = ([unit.name for unit in side.units if unit.name in shared] for side in (git, live))
    if first := next((pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]), None):
        message = f"the blocks are in another order: Slurm has {first[1]} where Git has {first[0]}"
        yield Difference("slurm", "order", message, (), "blocks", ",".join(ours), ",".join(theirs))
    if git.block_sizes and live.block_sizes and git.block_sizes[0] != live.block_sizes[0]:
        wanted, found = str(git.block_sizes[0]), str(live.block_sizes[0])
        message = f"the base block size is {found}; Git has {wanted}"
        yield Difference("slurm", "different", message, (), "BlockSizes", wanted, found)


def _member_differences(git: SlurmTopology, live: SlurmTopology, unknown: Collection[str]) -> Iterator[Difference]:
    ours, theirs = _containing_units(git, "nodes"), _containing_units(live, "nodes")
    alike = defaultdict(list)
    for node in sorted(ours.keys() | theirs.keys(), key=natural):
        if node not in unknown and ours.get(node) != theirs.get(node):
            alike[ours.get(node), theirs.get(node)].append(node)
    for (wanted, found), nodes in alike.items():
        kind = "missing" if found is None else "stale" if wanted is None else "different"
        place = f"{git.unit_noun} {found}" if found else f"no {git.unit_noun}"
        message = f"in {place}; Git has {wanted or 'none'}"
        yield Difference("slurm", kind, message, tuple(nodes), wanted or found, wanted, found)


def _containing_units(topology: SlurmTopology, part: str) -> dict[str, str]:
    """The unit that each node or switch is in; with commas, where a file that is not ours has it in several."""
    holders = defaultdict(set)
    for unit in topology.units:
        for name in getattr(unit, part):
            holders[name].add(unit.name)
    return {name: ",".join(sorted(units)) for name, units in holders.items()}
