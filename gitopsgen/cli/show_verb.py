from pathlib import Path

import click

from gitopsgen.cli import options
from gitopsgen.cli.report import print_json


@click.command("show")
@click.argument("name")
@click.argument("node", required=False)
@options.repo_option
@options.format_option("text", "json")
def command(name: str, node: str | None, repo: Path | None, form: str) -> None:
    """Show a cluster's tree, or one node's place."""
    from gitopsgen.plan import topology_view as view
    from gitopsgen.tasks.browse import approved_topology, find_node

    cluster, topology = approved_topology(options.open_checkout(repo), name)
    node = node and find_node(cluster, topology, node)
    if form == "json":
        print_json(view.node_json(cluster, topology, node) if node else view.topology_json(cluster, topology))
    else:
        click.echo(view.node_text(cluster, topology, node) if node else view.topology_text(cluster, topology))
