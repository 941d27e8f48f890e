from pathlib import Path

import click

from gitopsgen.cli import options
from gitopsgen.cli.report import emit
from gitopsgen.formats.text import one_line


@click.command("cables")
@click.argument("name")
@options.repo_option
def command(name: str, repo: Path | None) -> None:
    """Print a cluster's cables as CSV.

    Saved beside the declaration and named in spec.health.plan, the table is the cluster's cabling plan.
    """
    from gitopsgen.commands.cables import list_cables

    table, warnings = list_cables(options.open_checkout(repo), name)
    emit(table, nl=False)
    for warning in warnings:
        click.echo(one_line(f"{name}: cables may be missing: {warning}"), err=True)
