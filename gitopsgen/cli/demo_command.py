import shlex
from pathlib import Path

import click

from gitopsgen.cli.report import emit, finish, report


@click.command("demo")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Try gitopsgen on two example clusters, in a new folder."""
    from gitopsgen.commands.demo import last_review, run_demo

    for title, outcomes in run_demo(folder):
        emit(click.style(f"== {title}", bold=True))
        report(outcomes, "text")
        emit()
        if any(outcome.error for outcome in outcomes):
            finish(outcomes)
    emit(
        click.style(
            "== The same review as a pull request's body, from `gitopsgen diff HEAD~1 --format markdown`", bold=True
        )
    )
    report(last_review(folder), "markdown")
    emit()
    emit(f"The fleet is in {folder}. See its commits: git -C {shlex.quote(str(folder))} log --stat")
