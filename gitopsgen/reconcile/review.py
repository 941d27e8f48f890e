"""What a reviewer reads: a plan, and the faults that touch the nodes that it changes."""

from gitopsgen.formats.markdown import size
from gitopsgen.health.views import touching_markdown
from gitopsgen.model.health import HealthReport
from gitopsgen.plan.changes import Plan
from gitopsgen.plan.markdown_view import as_markdown

# With less room, the list would not hold one fault.
_LEAST_FAULT_BYTES = 500


def review(plan: Plan, health: HealthReport | None, limit: int = 60_000) -> str:
    """In Markdown, within `limit` bytes. The faults get a quarter of them at most."""
    nodes, room = [node for change in plan.changes for node in change.nodes], limit // 4
    faults = touching_markdown(health, nodes, room) if health and room >= _LEAST_FAULT_BYTES else ""
    return f"{as_markdown(plan, limit - size(faults) - 1)}\n{faults}" if faults else as_markdown(plan, limit)
