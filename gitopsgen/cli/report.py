"""Prints results to standard output, and everything else to standard error."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

import click

from gitopsgen.errors import GitopsgenError
from gitopsgen.formats.text import one_line

if TYPE_CHECKING:
    from gitopsgen.reconcile import Outcome

JSON_FORMAT_VERSION = 1
DIFFERENCES = 3


def complain(error: GitopsgenError, cluster: str = "") -> None:
    for problem in error.problems:
        is_located = not cluster or problem.startswith(f"clusters/{cluster}/")
        click.echo(one_line(problem if is_located else f"{cluster}: {problem}"), err=True)


def print_json(content: dict[str, Any]) -> None:
    click.echo(json.dumps({"formatVersion": JSON_FORMAT_VERSION, **content}, indent=2))


def report(outcomes: Sequence["Outcome"], form: str, done: str = "") -> None:
    """`done` is what to say of a cluster that has neither a plan nor an error."""
    from gitopsgen.plan.text_view import as_text

    if form == "json":
        print_json({"clusters": [_outcome_json(outcome) for outcome in outcomes]})
    for outcome in outcomes:
        if form == "text" and outcome.plan:
            click.echo(as_text(outcome.plan))
            if outcome.commit:
                click.echo(f"  Committed as {outcome.commit[:10]}.")
        elif form == "text" and not outcome.error:
            click.echo(f"{outcome.cluster}: {'; '.join(filter(None, (done, *outcome.notes)))}")
        for note in outcome.notes if outcome.plan else ():
            click.echo(f"{outcome.cluster}: {note}", err=True)
        if outcome.error:
            complain(outcome.error, outcome.cluster)


def finish(outcomes: Sequence["Outcome"], *, differences_count: bool = False) -> NoReturn:
    """A failure outranks a guard, and a guard outranks a difference."""
    statuses = {outcome.status for outcome in outcomes}
    if differences_count and any(outcome.plan and outcome.plan.has_changes for outcome in outcomes):
        statuses.add(DIFFERENCES)
    raise click.exceptions.Exit(next((status for status in (1, 4, DIFFERENCES) if status in statuses), 0))


def _outcome_json(outcome: "Outcome") -> dict[str, Any]:
    from gitopsgen.plan.json_view import as_json

    return {
        "name": outcome.cluster,
        "status": outcome.status,
        "errors": outcome.error.problems if outcome.error else (),
        "notes": outcome.notes,
        "commit": outcome.commit,
        **(as_json(outcome.plan) if outcome.plan else {}),
    }
