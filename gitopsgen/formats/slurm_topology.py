"""Reads Slurm's topology.conf and topology.yaml, and what `scontrol show topology` prints."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict

from gitopsgen.errors import InputError, suggestion
from gitopsgen.formats import hostlist
from gitopsgen.formats.text import check_lines, is_prompt
from gitopsgen.formats.trees import find_cycle
from gitopsgen.formats.yaml import handwritten, located

Kind = Literal["tree", "block", "flat", "ring", "torus3d"]

_KINDS: tuple[Kind, ...] = get_args(Kind)
_FILE_KEYS = {
    "SwitchName": ("Nodes", "Switches", "LinkSpeed"),
    "BlockName": ("Nodes",),
    "BlockSizes": (),
}
# What scontrol adds, and what older files hold. None of it changes who is near whom.
_TOLERATED_KEYS = {
    "SwitchName": ("Level",),
    "BlockName": ("BlockIndex", "BlockSize"),
    "AggregatedBlock": ("BlockIndex", "Nodes", "BlockSize"),
    "BlockLevels": (),
}
_PAIR = re.compile(r'\s*(\w+)\s*=\s*("[^"]*"|(?!\w+=)\S*)')
_CONF_LINE = re.compile(r"^[^\S\n]*(SwitchName|BlockName)\s*=", re.IGNORECASE | re.MULTILINE)
_YAML_LINE = re.compile(r"^[ \t\[{\"-]*topology\"?\s*:", re.MULTILINE)


class NoYamlLoaded(InputError):
    """`scontrol show topoconf` has nothing to show, since Slurm runs on a topology.conf or on no file."""


@dataclass(frozen=True)
class Unit:
    """A switch or a block. `where` is its `file:line`."""

    name: str
    where: str
    nodes: tuple[str, ...] = ()
    children: tuple[str, ...] = ()


@dataclass
class SlurmTopology:
    name: str
    where: str
    kind: Kind
    default: bool = False
    units: list[Unit] = field(default_factory=list)
    block_sizes: tuple[int, ...] = ()

    @property
    def unit_noun(self) -> str:
        return "block" if self.kind == "block" else "switch"


def is_yaml(text: str) -> bool:
    return bool(_YAML_LINE.search(text)) and not _CONF_LINE.search(text)


def parse(text: str, name: str) -> list[SlurmTopology]:
    """Whichever of the three forms `text` has."""
    if is_yaml(text):
        return parse_yaml(text, name)
    return [parse_conf(text, name, from_people=True)]


def parse_conf(text: str, name: str, *, from_people: bool = False) -> SlurmTopology:
    """With `from_people`, it also takes scontrol's output and a shell prompt around it."""
    grammar = dict(_FILE_KEYS)
    if from_people:
        grammar |= {head: _FILE_KEYS.get(head, ()) + keys for head, keys in _TOLERATED_KEYS.items()}
    budget = hostlist.Budget()
    units: dict[str, list[Unit]] = {"SwitchName": [], "BlockName": []}
    sizes: tuple[int, ...] = ()
    problems = []
    check_lines(text, name)
    lines = text.split("\n")
    if from_people:
        # Before comments go, since root's prompt ends in `#`.
        lines = ["" if _is_pasted_prompt(line, before) else line for before, line in pairwise(["", *lines])]
    for number, line in _logical_lines(lines):
        where = f"{name}:{number}"
        try:
            head, fields = _fields(line, grammar)
            if head in units:
                if re.search(r"[\s=]", fields[head]):
                    raise ValueError(f'"{fields[head][:40]}" is not a name. Quote each value apart, or none.')
                children = _expand(fields.get("Switches", ""), budget)
                # Above the leaves, scontrol repeats every node below a switch.
                nodes = "" if "Level" in fields and children else fields.get("Nodes", "")
                units[head].append(Unit(fields[head], where, _expand(nodes, budget), children))
            elif head == "BlockSizes":
                if not re.fullmatch(r"[0-9]{1,9}(,[0-9]{1,9})*", fields[head]):
                    raise ValueError("BlockSizes must be numbers with commas between them")
                sizes = tuple(map(int, fields[head].split(",")))
        except ValueError as error:
            problems.append(f"{where}: {error}")
    if units["SwitchName"] and units["BlockName"]:
        problems.append(f"{units['BlockName'][0].where}: a topology.conf holds switches or blocks, not both")
    if problems:
        raise InputError(*problems)
    kind: Kind = "block" if units["BlockName"] else "tree"
    return SlurmTopology("default", f"{name}:1", kind, True, units["BlockName"] or units["SwitchName"], sizes)


def structure_problems(topology: SlurmTopology) -> Iterator[str]:
    """What no Slurm release loads."""
    if not topology.units and topology.kind in ("tree", "block"):
        yield f"{topology.where}: there is no switch or block here"
    by_name: dict[str, Unit] = {}
    for unit in topology.units:
        if by_name.setdefault(unit.name, unit) is not unit:
            yield f"{unit.where}: {topology.unit_noun} {unit.name} is already defined at {by_name[unit.name].where}"
    for unit in topology.units:
        if unit.nodes and unit.children:
            yield f"{unit.where}: switch {unit.name} has both nodes and switches; Slurm takes one or the other"
        if unknown := [child for child in unit.children if child not in by_name]:
            yield f"{unit.where}: switch {unit.name} names {hostlist.brief(unknown)}, which no line defines"
    if cycle := find_cycle({unit.name: unit.children for unit in topology.units}):
        yield f"{by_name[cycle[0]].where}: the switches form a cycle: {' -> '.join(cycle)}. Remove one of these links."


def _expand(text: str, budget: hostlist.Budget) -> tuple[str, ...]:
    return () if text == "(null)" else tuple(budget.expand(text))


def _is_pasted_prompt(line: str, before: str) -> bool:
    continues = before.partition("#")[0].rstrip().endswith("\\")
    return is_prompt(line) and not continues and not _PAIR.match(line)


def _logical_lines(lines: list[str]) -> Iterator[tuple[int, str]]:
    start, parts = 1, list[str]()
    for number, raw in enumerate([*lines, ""], 1):
        line = raw.partition("#")[0].rstrip()
        if not parts:
            start = number
        # People indent the rest of a list that they broke after a comma.
        parts.append((line.lstrip() if parts and parts[-1].rstrip().endswith(",") else line).removesuffix("\\"))
        if parts[-1].rstrip().endswith(","):
            parts[-1] = parts[-1].rstrip()
        if not line.endswith("\\"):
            if joined := "".join(parts).strip():
                yield start, joined
            parts = []


def _fields(line: str, grammar: dict[str, tuple[str, ...]]) -> tuple[str, dict[str, str]]:
    if line.lower().startswith("include "):
        raise ValueError("Include is not followed. Join the files, or save the output of `scontrol show topology`.")
    head, fields, position = "", dict[str, str](), 0
    while position < len(line):
        pair = _PAIR.match(line, position)
        if not pair:
            raise ValueError(f'expected Key=Value, found "{line[position:].strip()[:40]}"')
        position = pair.end()
        known = grammar[head] if head else tuple(grammar)
        key = next((key for key in known if key.lower() == pair[1].lower()), None)
        if key is None:
            raise ValueError(f'unknown key "{pair[1]}"{suggestion(pair[1], known)}')
        if key in fields:
            raise ValueError(f"{key} is set twice")
        fields[key] = pair[2].strip('"')
        if not fields[key] and not {"Level", "BlockIndex"} & fields.keys():
            raise ValueError(f"{key}= has no value")
        head = head or key
    return head, fields


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


# `scontrol show topoconf` prints every key: a hostlist with no value, and `{}` for the kinds that a topology is not.
_Hostlist = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
_EMPTY_IS_ABSENT = BeforeValidator(lambda value: value or None)


class _Switch(_Entry):
    switch: str
    children: _Hostlist = ""
    nodes: _Hostlist = ""


class _Block(_Entry):
    block: str
    nodes: _Hostlist = ""


class _Tree(_Entry):
    switches: list[_Switch] = []


class _Blocks(_Entry):
    block_sizes: list[int] = []
    blocks: list[_Block] = []


class _Topology(_Entry):
    topology: str
    cluster_default: bool = False
    tree: Annotated[_Tree | None, _EMPTY_IS_ABSENT] = None
    block: Annotated[_Blocks | None, _EMPTY_IS_ABSENT] = None
    flat: Annotated[bool | None, _EMPTY_IS_ABSENT] = None
    ring: Any = None
    torus3d: Any = None


class _File(_Entry):
    topologies: list[_Topology]


def parse_yaml(text: str, name: str) -> list[SlurmTopology]:
    loaded = handwritten.load(text, name)
    if not loaded.value:
        raise InputError(f"{name}:1: there is no topology here")
    lines = {("topologies", *location): line for location, line in loaded.lines.items()}
    document = handwritten.Document(name, {"topologies": loaded.value}, lines)
    budget = hostlist.Budget()

    def unit(name: str, nodes: str, children: str, *location: str | int) -> Unit:
        where = document.where("topologies", *location)
        try:
            return Unit(name, where, _expand(nodes, budget), _expand(children, budget))
        except ValueError as error:
            raise InputError(f"{where}: {error}") from None

    found = []
    for index, entry in enumerate(located.parse(_File, document).topologies):
        where = document.where("topologies", index)
        kinds: list[Kind] = [kind for kind in _KINDS if getattr(entry, kind)]
        if not kinds and entry.topology == "default" and entry.model_fields_set.issuperset(("tree", "block", "flat")):
            raise NoYamlLoaded(f"{where}: Slurm has loaded no topology.yaml. Save `scontrol show topology` instead.")
        if len(kinds) != 1:
            raise InputError(f"{where}: topology {entry.topology} needs exactly one of {', '.join(_KINDS)}")
        topology = SlurmTopology(entry.topology, where, kinds[0], entry.cluster_default)
        for at, switch in enumerate(entry.tree.switches if entry.tree else ()):
            topology.units.append(unit(switch.switch, switch.nodes, switch.children, index, "tree", "switches", at))
        for at, block in enumerate(entry.block.blocks if entry.block else ()):
            topology.units.append(unit(block.block, block.nodes, "", index, "block", "blocks", at))
        topology.block_sizes = tuple(entry.block.block_sizes if entry.block else ())
        found.append(topology)
    return found
