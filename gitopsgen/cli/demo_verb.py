import shlex
from pathlib import Path

import click

from gitopsgen.cli.report import finish, report


@click.command("demo")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Try gitopsgen on two example clusters, in a new folder."""
    from gitopsgen.tasks.demo import last_review, run_demo

    for title, outcomes in run_demo(folder):
        click.secho(f"== {title}", bold=True)
        report(outcomes, "text")
        click.echo()
        if any(outcome.error for outcome in outcomes):
            finish(outcomes)
    click.secho(
        "== The same review as a pull request's body, from `gitopsgen diff HEAD~1 --format markdown`", bold=True
    )
    report(last_review(folder), "markdown")
    click.echo()
    click.echo(f"The fleet is in {folder}. See its commits: git -C {shlex.quote(str(folder))} log --stat")
