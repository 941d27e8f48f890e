"""A plan for the terminal, and as a commit message."""

import re

from gitopsgen.formats import hostlist
from gitopsgen.formats.text import one_line, unlinked
from gitopsgen.plan.changes import Plan
from gitopsgen.plan.consequences import consequences
from gitopsgen.plan.wording import Row, detail_rows, headline, notice_rows, shape

_MOST_ROWS = 40
_FEWEST_NOTICES = 3
_WIDEST_COLUMN = 32
# One screen of 30 lines, less those that tell of the commit and the pull request.
_SCREEN = 27
_GITHUB_ISSUE = re.compile(r"(?<![\w/-])(gh-)([0-9]+)\b", re.IGNORECASE)


def as_text(plan: Plan) -> str:
    details, closing = _details(plan, "--format json"), _closing(plan)
    most = notice_room(plan, 1 + len(details) + len(closing))
    lines = [*details, *laid_out(notice_rows(plan), "--format json", most), *closing]
    return "\n".join(map(one_line, [f"{plan.cluster}: {headline(plan)}", *(f"  {line}" for line in lines)]))


def commit_message(plan: Plan) -> str:
    """Findings stay out: they are true of one run, not of the commit."""
    paragraphs = [[headline(plan)], *filter(None, (_details(plan, "the diff"), _closing(plan)))]
    message = "\n\n".join("\n".join(map(one_line, lines)) for lines in paragraphs) + "\n"
    # GitHub reads gh-7, a likely name for a Grace Hopper node, as issue 7. The hostlist gh-[7] means the same node.
    return f"{plan.cluster}: " + _GITHUB_ISSUE.sub(r"\1[\2]", unlinked(message))


def notice_room(plan: Plan, lines_used: int) -> int:
    """How many notices to show. A fabric's standing findings must not push a small change off the screen."""
    room = _SCREEN - lines_used - 1
    return max(room, _FEWEST_NOTICES) if plan.changes and plan.before.places and room >= 0 else _MOST_ROWS


def laid_out(rows: list[Row], where_all_are: str, most: int = _MOST_ROWS) -> list[str]:
    shown = [(row.sign, hostlist.brief(row.nodes), row.text) for row in rows[:most]]
    signs = max((len(sign) for sign, _, _ in shown), default=0)
    names = max((len(nodes) for _, nodes, _ in shown if len(nodes) <= _WIDEST_COLUMN), default=0)
    lines = [f"{sign:{signs}} {f'{nodes:{names}}  ' if nodes else ''}{text}" for sign, nodes, text in shown]
    return lines + ([f"... and {len(rows) - most:,} more; see {where_all_are}"] if rows[most:] else [])


def _details(plan: Plan, where_all_are: str) -> list[str]:
    return laid_out(detail_rows(plan), where_all_are)


def _closing(plan: Plan) -> list[str]:
    return [*([f"Now {shape(plan.after)}."] if plan.changes and plan.fate != "removed" else []), *consequences(plan)]
