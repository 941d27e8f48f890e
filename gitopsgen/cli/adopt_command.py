from pathlib import Path

import click

from gitopsgen.cli import options
from gitopsgen.cli.report import finish, report


@click.command("adopt")
@click.argument("name")
@click.argument("file", type=click.Path(path_type=Path))
@options.repo_option
@options.format_option("text", "json")
@click.option("--replace", is_flag=True, help="Replace the names and places of a lock that exists.")
def command(name: str, file: Path, repo: Path | None, form: str, replace: bool) -> None:
    """Create a cluster's lock from its present Slurm topology.

    FILE is a topology.conf, a topology.yaml, or the output of `scontrol show topology`.
    The lock keeps its names for switches and blocks.
    """
    from gitopsgen.commands.adopt import adopt

    outcomes = adopt(options.open_checkout(repo), name, file, replace_lock=replace)
    report(outcomes, form)
    finish(outcomes)
