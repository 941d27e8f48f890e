from pathlib import Path

import click

from gitopsgen.cli import options
from gitopsgen.cli.report import emit, print_json


@click.command("history")
@click.argument("name")
@click.argument("node")
@options.repo_option
@options.format_option("text", "json")
def command(name: str, node: str, repo: Path | None, form: str) -> None:
    """List the commits in which a node came, moved or left."""
    from gitopsgen.commands.history import node_history
    from gitopsgen.commands.history.views import as_json, as_text

    history = node_history(options.open_checkout(repo), name, node)
    if form == "json":
        print_json(as_json(history))
    else:
        emit(as_text(history))
