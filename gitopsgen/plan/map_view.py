"""A topology, and perhaps a change to it, laid out as the nested boxes that the HTML map draws."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from gitopsgen.formats import hostlist
from gitopsgen.formats.names import natural
from gitopsgen.formats.text import counted
from gitopsgen.formats.trees import path_to_root
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.health import HealthReport
from gitopsgen.model.topology import NOWHERE, Place, Topology
from gitopsgen.plan.changes import NodeChange, Plan
from gitopsgen.plan.topology_view import freeze_reasons, node_state, place_text, unplaced_notes
from gitopsgen.plan.wording import Row, change_rows, headline, size_text

SIGNS = {"added": "+", "moved": "~", "extended": "^", "removed": "-", "changed": "*"}
_ORIGIN = "origin"
_MOST_MOVE_LABELS = 3
_TROUBLES = ("error", "warning", "held")  # Worst first.
_MOST_FAULT_NOTES = 3
_COLOURS = 10  # The style sheet has as many.
# The most nodes with which the page opens in each view; past that it takes too much scrolling.
_NAMES_FIT, _SQUARES_FIT = 160, 2000


class Cell(NamedTuple):
    """A node. `state` and `change` are empty for the usual one, which is placed and unchanged.

    A map of health shows no change. There, `change` is the node's worst trouble: `error`, `warning` or `held`.
    A node that moved has a second cell in the rack that it left, with the state `origin`.
    """

    name: str
    state: str
    change: str
    notes: list[tuple[str, str]]


@dataclass(frozen=True)
class Rack:
    """The nodes of one box that share a domain and a sub-domain."""

    domain: str
    sub_domain: str
    colour: int | None
    slots: list[Cell]
    """Its nodes, and the gaps that moved nodes left."""
    moves: list[str]
    """Such as `n3 from leaf-1`."""

    @property
    def cells(self) -> list[Cell]:
        return [cell for cell in self.slots if cell.state != _ORIGIN]

    def __iter__(self) -> Iterator[object]:
        """A fleet's own page template may unpack a rack into these four."""
        return iter((self.domain, self.sub_domain, self.colour, self.cells))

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
    cluster: Cluster,
    topology: Topology,
    plan: Plan | None = None,
    troubles: Mapping[str, Trouble] | None = None,
    former: Cluster | None = None,
) -> Map:
    """A node that left the lock is drawn where it was. `former` is the declaration before the change."""
    changes = {node: change for change in (plan.changes if plan else ()) for node in change.nodes}
    gone = {node: change.before for node, change in changes.items() if node not in topology.lock.nodes}
    parents = {name: group.parent for name, group in topology.groups.items()}
    places = topology.places | {node: _former_place(place, parents) for node, place in gone.items()}
    before = plan.before if plan else topology
    reasons, former_reasons = _reasons(cluster, topology), _reasons(former, before) if former else {}
    cells, restated = [], defaultdict(list)
    for node in sorted(topology.lock.nodes.keys() | before.lock.nodes.keys(), key=natural):
        was, now, change = _state(before, node), _state(topology, node), changes.get(node)
        notes = [("override", reason) for reason in reasons.get(node, ())]
        notes += [("frozen", reason) for reason in freeze_reasons(cluster, node)]
        notes += _place_notes(cluster, topology, node, change) if now or change else []
        mark: str = change.kind if change else ""
        if was != now and was not in ("", "placed"):
            notes += [("was", was), *(("former override", reason) for reason in former_reasons.get(node, ()))]
        if was != now and not change:
            # A plan leaves these out, since no node's place changes.
            restated[was, now].append(node)
            mark = "changed" if was and now else "added" if now else "removed"
        cells.append(Cell(node, "" if now == "placed" else now, mark, notes))
    rows = [*(change_rows(plan) if plan else ()), *(_state_row(*states, nodes) for states, nodes in restated.items())]
    if troubles:
        cells = [_troubled(cell, troubles[cell.name]) if cell.name in troubles else cell for cell in cells]
    marks = Counter(mark for cell in cells for mark in (cell.change, cell.state))
    return Map(
        cluster.name,
        size_text(topology),
        "names" if len(cells) <= _NAMES_FIT else "squares" if len(cells) <= _SQUARES_FIT else "overview",
        _Drawing(topology, places, plan).top(cells),
        {mark: marks[mark] for mark in (*SIGNS, *_TROUBLES, "pinned", "unplaced", "excluded") if marks[mark]},
        _headline(plan, restated) if plan else None,
        [Entry(row.sign, hostlist.brief(row.nodes, 60), hostlist.fold(row.nodes), row.text) for row in rows],
    )


def _reasons(cluster: Cluster, topology: Topology) -> dict[str, list[str]]:
    reasons: dict[str, list[str]] = {}
    for override in cluster.spec.overrides:
        for node in override.picked(topology.lock.nodes):
            reasons.setdefault(node, []).append(override.reason)
    return reasons


def _state(topology: Topology, node: str) -> str:
    """Empty for a node that is not in the cluster."""
    return node_state(topology, node) if node in topology.lock.nodes else ""


def _state_row(was: str, now: str, nodes: list[str]) -> Row:
    if was and now:
        return Row("*", tuple(nodes), f"{was} -> {now}")
    return Row("+", tuple(nodes), f"joined, {now}") if now else Row("-", tuple(nodes), f"left, was {was}")


def _headline(plan: Plan, restated: Mapping[tuple[str, str], list[str]]) -> str:
    counts = Counter[str]()
    for (was, now), nodes in restated.items():
        words = f"now {now}" if was and now else "joined without a place" if now else "without a place left"
        counts["no longer pinned" if now == "placed" else words] += len(nodes)
    parts = [f"{counted(count, 'node')} {words}" for words, count in counts.items()]
    summary = headline(plan)
    return "; ".join(parts if parts and summary == "no change" else [summary, *parts])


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


def _place_notes(cluster: Cluster, topology: Topology, node: str, change: NodeChange | None) -> list[tuple[str, str]]:
    notes = []
    if node in topology.lock.pins:
        notes.append(("discovered in", place_text(topology.discovered[node])))
    if change and change.kind != "added":
        notes.append(("was in", place_text(change.before)))
    return notes + (unplaced_notes(cluster, topology, node) if node in topology.lock.nodes else [])


def _difference(change: NodeChange) -> tuple[str, str]:
    """What the nodes left and what they entered, at the closest level that differs."""
    old, new = change.before, change.after
    groups = zip(old.path or [None], new.path or [None], strict=False)
    pairs = (*groups, (old.domain, new.domain), (old.sub_domain, new.sub_domain))
    was, now = next(pair for pair in pairs if pair[0] != pair[1])
    return was or "none", now or "none"


class _Drawing:
    def __init__(self, topology: Topology, places: Mapping[str, Place], plan: Plan | None) -> None:
        self._topology, self._places = topology, places
        self._new = {group.key for group in plan.groups_added} if plan else set()
        self._before = plan.before if plan else topology
        moves = [change for change in (plan.changes if plan else ()) if change.kind == "moved"]
        self._moves = {node: _difference(change) for change in moves for node in change.nodes}
        parents = {name: group.parent for name, group in topology.groups.items()}
        origins = {node: _former_place(change.before, parents) for change in moves for node in change.nodes}
        # A node that moved along with its whole group has left no gap in a rack.
        self._origins = {node: place for node, place in origins.items() if place != places[node]}
        drawn = (*places.values(), *self._origins.values())
        domains = sorted({place.domain for place in drawn if place.domain}, key=natural)
        self._colours = {domain: index % _COLOURS for index, domain in enumerate(domains)}

    def top(self, cells: list[Cell]) -> list[Box]:
        """The trays that need a look come first, since nobody scrolls past 12,000 nodes to find them."""
        placed = [cell for cell in cells if cell.name in self._places]
        placed += [Cell(node, _ORIGIN, "", []) for node in self._origins]
        cabled = [cell for cell in placed if self._place(cell).path]
        trays: dict[str, list[Cell]] = {"Unplaced": [], "Excluded": []}
        for cell in cells:
            if cell.name not in self._places:
                trays[(cell.state or node_state(self._before, cell.name)).title()].append(cell)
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
        own.sort(key=lambda cell: [natural(name) for name in (*self._rack(cell), cell.name)])
        racks = ((rack, list(run)) for rack, run in groupby(own, self._rack))
        box.racks = [Rack(*rack, self._colours.get(rack[0]), run, self._move_labels(run)) for rack, run in racks]
        box.size = sum(cell.name in self._topology.lock.nodes and cell.state != _ORIGIN for cell in cells)
        box.changes = Counter(cell.change for cell in cells if cell.change)
        return box

    def _move_labels(self, cells: list[Cell]) -> list[str]:
        together = defaultdict(list)
        for cell in cells:
            if move := self._moves.get(cell.name):
                together[f"to {move[1]}" if cell.state == _ORIGIN else f"from {move[0]}"].append(cell.name)
        labels = [f"{hostlist.brief(nodes, 40)} {words}" for words, nodes in together.items()]
        rest = len(labels) - _MOST_MOVE_LABELS
        return [*labels[:_MOST_MOVE_LABELS], *([f"and {rest:,} more"] if rest > 0 else [])]

    def _place(self, cell: Cell) -> Place:
        return (self._origins if cell.state == _ORIGIN else self._places).get(cell.name, NOWHERE)

    def _rack(self, cell: Cell) -> tuple[str, str]:
        place = self._place(cell)
        return place.domain or "", place.sub_domain or ""
