"""What `history` prints."""

from dataclasses import asdict
from typing import Any

from gitopsgen.commands.history import Event, History
from gitopsgen.formats.text import one_line
from gitopsgen.model.topology import NOWHERE, Place
from gitopsgen.plan.json_view import place_json
from gitopsgen.plan.wording import move_text, rename_text

_VERBS = {"added": "came", "removed": "left", "extended": "gained"}


def as_json(history: History) -> dict[str, Any]:
    return {
        "cluster": history.cluster,
        "node": history.node,
        "events": [
            {
                "commit": event.version.commit,
                "date": event.version.date,
                "subject": event.version.subject,
                "cluster": event.version.cluster,
                "kind": event.kind,
                "before": place_json(event.before),
                "after": place_json(event.after),
                "state": event.state,
                "renamed": [asdict(rename) for rename in event.renames],
            }
            for event in history.events
        ],
        "shallow": history.shallow,
        "notes": history.notes,
    }


def as_text(history: History) -> str:
    lines = [f"{history.node} in {history.cluster}, oldest first"]
    for event in history.events:
        # Git gives 2026-01-05T09:30:00+01:00, or a Z in place of +00:00.
        date = event.version.date.replace("Z", "+00:00")
        when = f"{date[:10]} {date[11:16]} {date[19:]}"
        lines.append(f"  {when}  {event.version.commit[:10]}  {_VERBS.get(event.kind, event.kind):7}  {_what(event)}")
    return "\n".join(map(one_line, [*lines, *history.notes]))


def _what(event: Event) -> str:
    if event.kind in ("moved", "extended"):
        place = move_text(event.before, event.after)
    elif event.kind == "removed":
        place = f"was {_where(event.before)}"
    else:
        place = "" if event.kind == "renamed" else _where(event.after)
    why = {"pinned": "pinned by an override", "excluded": "excluded by an override"}.get(event.state, "")
    if event.kind == "removed" and event.state == "unplaced":
        why = "still listed, with no place"
    return "; ".join(filter(None, (place, *map(rename_text, event.renames), why)))


def _where(place: Place) -> str:
    if place == NOWHERE:
        return "without a place"
    domains = (("domain", place.domain), ("sub-domain", place.sub_domain))
    parts = [" under ".join(place.path), *(f"{noun} {name}" for noun, name in domains if name)]
    return f"in {', '.join(filter(None, parts))}"
