from pathlib import Path

import click

from gitopsgen.cli import options
from gitopsgen.cli.report import finish, report


@click.command("validate")
@options.repo_option
@options.cluster_option
@options.format_option("text", "json")
def command(repo: Path | None, clusters: tuple[str, ...], form: str) -> None:
    """Check declarations, locks and rendered files."""
    from gitopsgen.commands.validate import validate_fleet

    outcomes = validate_fleet(options.open_checkout(repo), clusters)
    report(outcomes, form, done="valid")
    finish(outcomes)
