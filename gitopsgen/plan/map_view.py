"""A topology, and perhaps a change to it, laid out as the nested boxes that the HTML map draws."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from gitopsgen.formats import hostlist
from gitopsgen.formats.names import natural
from gitopsgen.formats.trees import path_to_root
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.health import HealthReport
from gitopsgen.model.topology import NOWHERE, Place, Topology
from gitopsgen.plan.changes import NodeChange, Plan
from gitopsgen.plan.topology_view import node_state, place_text
from gitopsgen.plan.wording import change_rows, headline, size_text

SIGNS = {"added": "+", "moved": "~", "extended": "^", "removed": "-"}
_TROUBLES = ("error", "warning", "held")  # Worst first.
_MOST_FAULT_NOTES = 3
_COLOURS = 10  # The style sheet has as many.
# The most nodes with which the page opens in each view; past that it takes too much scrolling.
_NAMES_FIT, _SQUARES_FIT = 160, 2000


class Cell(NamedTuple):
    """A node. `state` and `change` are empty for the usual one, which is placed and unchanged.

    A map of health shows no change. There, `change` is the node's worst trouble: `error`, `warning` or `held`.
    """

    name: str
    state: str
    change: str
    notes: list[tuple[str, str]]


class Rack(NamedTuple):
    """The nodes of one box that share a domain and a sub-domain."""

    domain: str
    sub_domain: str
    colour: int | None
    cells: list[Cell]

    @property
    def caption(self) -> str:
        """The nodes that are there now."""
        return hostlist.brief((cell.name for cell in self.cells if cell.state or cell.change != "removed"), 400)


@dataclass
class Box:
    """A group, or with no tier a tray for nodes outside the fabric. `fate` is `new` or `gone` in a change."""

    name: str
    tier: int | None = None
    fate: str = ""
    boxes: list["Box"] = field(default_factory=list)
    racks: list[Rack] = field(default_factory=list)
    size: int = 0
    changes: Counter[str] = field(default_factory=Counter)


class Entry(NamedTuple):
    """A line in the list of changes. `query` finds its nodes."""

    sign: str
    label: str
    query: str
    text: str


Trouble = list[tuple[str, str]]
"""What is wrong with one node, worst first: a word of the legend, and a message."""


@dataclass(frozen=True)
class Map:
    cluster: str
    shape: str
    zoom: str
    boxes: list[Box]
    marks: dict[str, int]
    """How many nodes have each change or state that the legend explains."""
    headline: str | None
    entries: list[Entry]


def lay_out(
    cluster: Cluster, topology: Topology, plan: Plan | None = None, troubles: Mapping[str, Trouble] | None = None
) -> Map:
    """Each node is drawn once. One that left the lock is drawn where it was."""
    changes = {node: change for change in (plan.changes if plan else ()) for node in change.nodes}
    gone = {node: change.before for node, change in changes.items() if node not in topology.lock.nodes}
    parents = {name: group.parent for name, group in topology.groups.items()}
    places = topology.places | {node: _former_place(place, parents) for node, place in gone.items()}
    reasons: dict[str, list[str]] = {}
    for override in cluster.spec.overrides:
        for node in override.picked(topology.lock.nodes):
            reasons.setdefault(node, []).append(override.reason)
    nodes = sorted(topology.lock.nodes.keys() | gone.keys(), key=natural)
    cells = [_cell(topology, node, changes.get(node), reasons.get(node, [])) for node in nodes]
    if troubles:
        cells = [_troubled(cell, troubles[cell.name]) if cell.name in troubles else cell for cell in cells]
    marks = Counter(mark for cell in cells for mark in (cell.change, cell.state))
    return Map(
        cluster.name,
        size_text(topology),
        "names" if len(cells) <= _NAMES_FIT else "squares" if len(cells) <= _SQUARES_FIT else "overview",
        _Drawing(topology, places, plan).top(cells),
        {mark: marks[mark] for mark in (*SIGNS, *_TROUBLES, "pinned", "unplaced", "excluded") if marks[mark]},
        headline(plan) if plan else None,
        [
            Entry(row.sign, hostlist.brief(row.nodes, 60), hostlist.fold(row.nodes), row.text)
            for row in (change_rows(plan) if plan else ())
        ],
    )


def node_troubles(report: HealthReport, held: tuple[str, ...]) -> dict[str, Trouble]:
    found: dict[str, Trouble] = {}
    for fault in report.faults:
        for node in report.near(fault) if fault.needs_attention else ():
            found.setdefault(node, []).append((fault.severity, fault.message))
    for node in held:
        found.setdefault(node, []).append(("held", "not seen; keeps its place"))
    return found


def _troubled(cell: Cell, trouble: Trouble) -> Cell:
    rest = len(trouble) - _MOST_FAULT_NOTES
    notes = [*trouble[:_MOST_FAULT_NOTES], *([("and", f"{rest:,} more")] if rest > 0 else [])]
    return cell._replace(change=trouble[0][0], notes=[*cell.notes, *notes])


def _former_place(place: Place, parents: Mapping[str, str | None]) -> Place:
    """A removed node's place in today's tree: its closest remaining group may have another parent by now."""
    for tier, name in enumerate(place.path):
        if name in parents:
            return place._replace(path=(*place.path[:tier], *path_to_root(name, parents)))
    return place


def _cell(topology: Topology, node: str, change: NodeChange | None, reasons: list[str]) -> Cell:
    state = node_state(topology, node) if node in topology.lock.nodes else "placed"
    notes = [("override", reason) for reason in reasons]
    if node in topology.lock.pins:
        notes.append(("discovered in", place_text(topology.discovered[node])))
    if change and change.kind != "added":
        notes.append(("was in", place_text(change.before)))
    return Cell(node, "" if state == "placed" else state, change.kind if change else "", notes)


class _Drawing:
    def __init__(self, topology: Topology, places: Mapping[str, Place], plan: Plan | None) -> None:
        self._topology, self._places = topology, places
        self._new = {group.key for group in plan.groups_added} if plan else set()
        domains = sorted({place.domain for place in places.values() if place.domain}, key=natural)
        self._colours = {domain: index % _COLOURS for index, domain in enumerate(domains)}

    def top(self, cells: list[Cell]) -> list[Box]:
        """The trays that need a look come first, since nobody scrolls past 12,000 nodes to find them."""
        placed = [cell for cell in cells if cell.name in self._places]
        cabled = [cell for cell in placed if self._place(cell).path]
        trays = {state.title(): [cell for cell in cells if cell.state == state] for state in ("unplaced", "excluded")}
        trays["No fabric group" if cabled else "Accelerator domains"] = [
            cell for cell in placed if not self._place(cell).path
        ]
        return [
            *(self._fill(Box(name), inside, 0) for name, inside in trays.items() if inside),
            *self._below(cabled, 0),
        ]

    def _below(self, cells: list[Cell], level: int) -> Iterator[Box]:
        """`level` counts from the top, since a removed node's path may be longer or shorter than the rest."""
        by_group: dict[str, list[Cell]] = {}
        for cell in cells:
            if len(path := self._place(cell).path) > level:
                by_group.setdefault(path[-1 - level], []).append(cell)
        for name in sorted(by_group, key=natural):
            inside, group = by_group[name], self._topology.groups.get(name)
            tier = group.tier if group else len(self._place(inside[0]).path) - 1 - level
            fate = "gone" if group is None else "new" if group.key in self._new else ""
            yield self._fill(Box(name, tier, fate), inside, level + 1)

    def _fill(self, box: Box, cells: list[Cell], level: int) -> Box:
        box.boxes = list(self._below(cells, level))
        own = [cell for cell in cells if len(self._place(cell).path) == level]
        own.sort(key=lambda cell: [natural(name) for name in self._rack(cell)])
        box.racks = [Rack(*rack, self._colours.get(rack[0]), list(run)) for rack, run in groupby(own, self._rack)]
        box.size = sum(cell.name in self._topology.lock.nodes for cell in cells)
        box.changes = Counter(cell.change for cell in cells if cell.change)
        return box

    def _place(self, cell: Cell) -> Place:
        return self._places.get(cell.name, NOWHERE)

    def _rack(self, cell: Cell) -> tuple[str, str]:
        place = self._place(cell)
        return place.domain or "", place.sub_domain or ""
