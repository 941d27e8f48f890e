"""A plan as a pull request's title and body, or a section of a job summary."""

from gitopsgen.formats.markdown import code, fenced, size
from gitopsgen.formats.text import counted, one_line, unlinked
from gitopsgen.plan.changes import Plan
from gitopsgen.plan.consequences import large_sentence
from gitopsgen.plan.mermaid_view import change_diagram
from gitopsgen.plan.text_view import closing_sentences, format_rows, notice_limit
from gitopsgen.plan.wording import detail_rows, headline, notice_rows

_ALL = "--format json"
_DETAIL = ((200, 40), (100, 40), (40, 20), (10, 10), (3, 0), (0, 0))
"""How many rows and boxes to try, until the text fits."""


def as_title(plan: Plan) -> str:
    title = f"{plan.cluster}: {headline(plan)}{' (large change)' if plan.large else ''}"
    return unlinked(one_line(title))


def as_markdown(plan: Plan, limit: int = 60_000) -> str:
    """At most `limit` bytes. Detail gives way first, and the text says what is left out."""
    for rows, boxes in _DETAIL:
        text = _joined([*_opening(plan), _effects(plan), *_details(plan, rows, boxes)])
        if size(text) <= limit:
            return text
    text = _joined([*_opening(plan), [f"The rest does not fit; see `{_ALL}`."]])
    return text.encode()[:limit].decode(errors="ignore")


def _opening(plan: Plan) -> list[list[str]]:
    summary = headline(plan)
    if plan.former_name:
        summary = summary.replace(f"from {plan.former_name}", f"from {code(plan.former_name)}", 1)
    warning = ["> [!WARNING]", f"> **{large_sentence(plan)}**"] if plan.large else []
    return [[f"### {code(plan.cluster)}: {summary}"], warning]


def _effects(plan: Plan) -> list[str]:
    return [f"- {line}" for line in closing_sentences(plan) if line != large_sentence(plan)]


def _details(plan: Plan, most_rows: int, most_boxes: int) -> list[list[str]]:
    lines = format_rows(detail_rows(plan), _ALL, most_rows)
    diagram = _diagram(plan, most_boxes)
    used = _joined([*_opening(plan), _effects(plan), fenced("diff", lines), *diagram]).count("\n")
    lines += format_rows(notice_rows(plan), _ALL, min(most_rows, notice_limit(plan, used)))
    return [fenced("diff", lines) if lines else [], *diagram]


def _diagram(plan: Plan, most_boxes: int) -> list[list[str]]:
    if not plan.has_changes:
        return []
    diagram = change_diagram(plan, most_boxes)
    omissions = ((diagram.left_out, "changed group"), (diagram.arrows_left_out, "arrow"))
    left_out = " and ".join(counted(number, noun) for number, noun in omissions if number)
    return [
        ["```mermaid", diagram.mermaid, "```"] if diagram.mermaid else [],
        [f"The diagram leaves out {left_out}."] if left_out else [],
    ]


def _joined(blocks: list[list[str]]) -> str:
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"
