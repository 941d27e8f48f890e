"""A plan for the terminal, and as a commit message."""

from gitopsgen.formats import hostlist
from gitopsgen.formats.text import one_line
from gitopsgen.plan.changes import Plan
from gitopsgen.plan.wording import Row, change_rows, consequences, headline, notice_rows, shape

_MOST_ROWS = 40
_WIDEST_COLUMN = 32


def as_text(plan: Plan) -> str:
    lines = [
        f"{plan.cluster}: {headline(plan)}",
        *_details(plan, "--format json"),
        *_laid_out(notice_rows(plan), "--format json"),
    ]
    lines += [f"  {line}" for line in _closing(plan)]
    return "\n".join(map(one_line, lines))


def commit_message(plan: Plan) -> str:
    """Findings stay out: they are true of one run, not of the commit."""
    body = [[line.removeprefix("  ") for line in _details(plan, "the diff")], _closing(plan)]
    paragraphs = [[f"{plan.cluster}: {headline(plan)}"], *filter(None, body)]
    return "\n\n".join("\n".join(map(one_line, lines)) for lines in paragraphs) + "\n"


def _details(plan: Plan, where_all_are: str) -> list[str]:
    if rows := change_rows(plan):
        return _laid_out(rows, where_all_are)
    files = plan.files
    signed = (("+", files.added), ("~", files.changed), ("-", files.removed))
    return _laid_out([Row(sign, (), path) for sign, paths in signed for path in paths], where_all_are)


def _closing(plan: Plan) -> list[str]:
    return [*([f"Now {shape(plan.after)}."] if plan.changes else []), *consequences(plan)]


def _laid_out(rows: list[Row], where_all_are: str) -> list[str]:
    shown = [(row.sign, hostlist.brief(row.nodes), row.text) for row in rows[:_MOST_ROWS]]
    signs = max((len(sign) for sign, _, _ in shown), default=0)
    names = max((len(nodes) for _, nodes, _ in shown if len(nodes) <= _WIDEST_COLUMN), default=0)
    lines = [f"  {sign:{signs}} {f'{nodes:{names}}  ' if nodes else ''}{text}" for sign, nodes, text in shown]
    return lines + ([f"  ... and {len(rows) - _MOST_ROWS:,} more; see {where_all_are}"] if rows[_MOST_ROWS:] else [])
