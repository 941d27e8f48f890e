"""The changed part of a topology as a Mermaid diagram: the groups that change, and those above them."""

import re
from collections import Counter

from gitopsgen.formats.text import counted
from gitopsgen.formats.trees import path_to_root
from gitopsgen.model.mermaid import Diagram
from gitopsgen.model.topology import Place
from gitopsgen.plan.changes import NodeChange, Plan

_STYLES = {
    "new": "stroke:#2da44e,stroke-width:3px",
    "gone": "stroke:#cf222e,stroke-width:3px,stroke-dasharray:4",
    "changed": "stroke:#bf8700,stroke-width:3px",
}
# Mermaid reads a label as Markdown, where even a valid name can hold emphasis or a link.
_MARKUP = re.compile(r"[^A-Za-z0-9 ,._+-]|(?<![A-Za-z0-9])_|(?<=www)\.")
_ENTITIES = {"_": "#lowbar;", ".": "#period;"}


def change_diagram(plan: Plan, most_boxes: int) -> Diagram:
    """It has under three edges a box, so up to 160 boxes stay within Mermaid's 500 edges."""
    change = _Change(plan)
    drawn: dict[str, None] = {}
    for key in change.marked:
        branch = dict.fromkeys(reversed(path_to_root(key, change.parents)))
        if len(drawn.keys() | branch.keys()) <= most_boxes:
            drawn |= branch
    ids = {key: f"g{number}" for number, key in enumerate(drawn)}
    lines = []
    for key in drawn:
        parent = change.parents[key]
        box = f'{ids[key]}["{change.label(key)}"]' + (f":::{change.marked[key]}" if key in change.marked else "")
        lines.append(f"{ids[parent]} --- {box}" if parent else box)
    moves = [(pair, count) for pair, count in change.moves.most_common() if pair[0] in ids and pair[1] in ids]
    lines += [f'{ids[old]} -. "{count:,} moved" .-> {ids[new]}' for (old, new), count in moves[: 2 * most_boxes]]
    used = {change.marked.get(key) for key in drawn}
    lines += [f"classDef {name} {style}" for name, style in _STYLES.items() if name in used]
    mermaid = "\n  ".join(["flowchart LR", *lines]) if drawn else ""
    arrows_left_out = len(change.moves) - len(moves[: 2 * most_boxes])
    return Diagram(mermaid, len(change.marked.keys() - drawn.keys()), arrows_left_out)


class _Change:
    """The groups of both topologies under their new names, by `KIND/NAME`."""

    def __init__(self, plan: Plan) -> None:
        renamed = {f"{item.kind}/{item.before}": f"{item.kind}/{item.after}" for item in plan.renames}
        self.before = {renamed.get(group.key, group.key): group for group in plan.before.every_group}
        self.after = {group.key: group for group in plan.after.every_group}
        self.parents: dict[str, str | None] = {}
        for key, group in (self.before | self.after).items():
            parent = f"{'group' if group.kind == 'group' else 'domain'}/{group.parent}"
            self.parents[key] = group.parent and (parent if key in self.after else renamed.get(parent, parent))

        self.moves = Counter[tuple[str, str]]()
        touched: list[str] = []
        for change in plan.changes:
            old, new = _source_and_target(change)
            touched += filter(None, (old, new))
            if old and new:
                self.moves[old, new] += len(change.nodes)
        touched += renamed.values()
        touched += [key for key in self.parents if key.startswith("group/") and self._state(key) != "changed"]
        self.marked = {key: self._state(key) for key in touched}

    def label(self, key: str) -> str:
        old, new = self.before.get(key), self.after.get(key)
        group = new or self.before[key]
        name = {"domain": "domain ", "subDomain": "sub-domain "}.get(group.kind, "") + group.name
        lines = [name, counted(len(group.nodes), "node")]
        if not (old and new):
            lines[1] = f"{self._state(key)}, {lines[1]}"
        elif difference := len(new.nodes) - len(old.nodes):
            lines[1] += f", {difference:+,}"
        if old and old.name != group.name:
            lines.append(f"was {old.name}")
        return "<br>".join(_MARKUP.sub(lambda mark: _ENTITIES.get(mark[0], "?"), line) for line in lines)

    def _state(self, key: str) -> str:
        return "new" if key not in self.before else "gone" if key not in self.after else "changed"


def _source_and_target(change: NodeChange) -> tuple[str | None, str | None]:
    """What the nodes leave and what they enter, at the closest level that differs."""
    depth = max(len(change.before.path), len(change.after.path))
    pairs = list(zip(_keys(change.before, depth), _keys(change.after, depth), strict=True))
    return next(((old, new) for old, new in pairs if old != new), (None, None))


def _keys(place: Place, depth: int) -> list[str | None]:
    groups = [f"group/{name}" for name in place.path]
    racks = [name and f"{kind}/{name}" for kind, name in (("subDomain", place.sub_domain), ("domain", place.domain))]
    return [*groups, *[None] * (depth - len(groups)), *racks]
