"""Compares the Slurm topologies in Git with those that Slurm has loaded."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from gitopsgen.commands.scontrol import Loaded, Scontrol
from gitopsgen.commands.verify.report import Difference
from gitopsgen.formats.names import natural
from gitopsgen.formats.slurm_topology import SlurmTopology


@dataclass(frozen=True)
class Comparison:
    """`in_yaml` says whether Git's file is a topology.yaml."""

    in_git: list[SlurmTopology]
    in_yaml: bool
    loaded: Loaded

    @classmethod
    def ask(cls, scontrol: Scontrol, in_git: list[SlurmTopology], in_yaml: bool) -> "Comparison":
        return cls(in_git, in_yaml, scontrol.loaded([git.name for git in in_git if in_yaml and git.kind != "flat"]))

    def title(self, git: SlurmTopology) -> str:
        return f"topology {git.name}" if self.in_yaml else "topology"

    def live(self, git: SlurmTopology) -> SlurmTopology | None:
        """A topology.conf and the output of `scontrol show topology` have no name, and are the cluster's default."""
        shown, is_unnamed = self.loaded.topologies, not self.loaded.from_yaml and not self.loaded.is_complete
        if not self.in_yaml or (git.default and is_unnamed):
            # Slurm takes the first, where none is marked.
            return next((item for item in shown if item.default), shown[0])
        return next((item for item in shown if item.name == git.name), None)

    def differences(self, unknown: Collection[str], *, members: bool = True) -> Iterator[Difference]:
        """`unknown` are nodes that Slurm does not have at all. Some releases print them, and others do not."""
        if self.loaded.is_complete:
            yield from self._file_differences()
        for git in self.in_git:
            if live := self.live(git):
                found = _topology_differences(git, live, unknown, members, self.loaded)
                yield from (replace(item, message=f"{self.title(git)}: {item.message}") for item in found)

    def _file_differences(self) -> Iterator[Difference]:
        if not self.in_yaml:
            if self.loaded.from_yaml:
                message = "topology: Slurm has loaded a topology.yaml, which hides Git's topology.conf"
                yield Difference("slurm", "different", message, (), "file", "topology.conf", "topology.yaml")
            return
        ours, theirs = [git.name for git in self.in_git], [live.name for live in self.loaded.topologies]
        for name in ours:
            if name not in theirs:
                yield Difference("slurm", "missing", f"topology {name} is not in Slurm", (), name, git=name)
        if not self.loaded.from_yaml:
            return
        for name in theirs:
            if name not in ours:
                yield Difference("slurm", "stale", f"topology {name} is not in Git", (), name, live=name)
        wanted, found = (
            next((item for item in side if item.default), side[0]).name
            for side in (self.in_git, self.loaded.topologies)
        )
        if wanted != found:
            message = f"topology {found} is the cluster's default; Git has {wanted}"
            yield Difference("slurm", "different", message, (), "cluster_default", wanted, found)


def _topology_differences(
    git: SlurmTopology, live: SlurmTopology, unknown: Collection[str], members: bool, loaded: Loaded
) -> Iterator[Difference]:
    # `scontrol show topology` prints nothing for a flat topology, and that reads as a tree with no switch.
    found = None if live.kind == "tree" and not live.units else str(live.kind)
    if git.kind != (found or "flat"):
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
        yield from _block_differences(git, live, shared, every_size=loaded.is_complete and loaded.from_yaml)
    if members:
        yield from _member_differences(git, live, unknown)


def _block_differences(
    git: SlurmTopology, live: SlurmTopology, shared: set[str], *, every_size: bool
) -> Iterator[Difference]:
    ours, theirs = ([unit.name for unit in side.units if unit.name in shared] for side in (git, live))
    if first := next((pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]), None):
        message = f"the blocks are in another order: Slurm has {first[1]} where Git has {first[0]}"
        yield Difference("slurm", "order", message, (), "blocks", ",".join(ours), ",".join(theirs))
    if git.block_sizes and live.block_sizes:
        sizes = git.block_sizes if every_size else _sizes_in_use(git.block_sizes, len(live.units))
        if sizes != live.block_sizes:
            wanted, found = (",".join(map(str, side.block_sizes)) for side in (git, live))
            message = f"the block sizes are {found}; Git has {wanted}"
            yield Difference("slurm", "different", message, (), "BlockSizes", wanted, found)


def _sizes_in_use(sizes: tuple[int, ...], blocks: int) -> tuple[int, ...]:
    """Slurm drops the sizes above the first that holds every block. Only `scontrol show topoconf` still has them."""
    return sizes[: 1 + sum(size < blocks * sizes[0] for size in sizes)]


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
