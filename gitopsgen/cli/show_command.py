from pathlib import Path

import click

from gitopsgen.cli import options
from gitopsgen.cli.report import emit, print_json


@click.command("show")
@click.argument("name")
@click.argument("node", required=False)
@options.repo_option
@options.format_option("text", "json", "mermaid", "html")
@click.option("--since", metavar="REV", help="With --format html: highlight what changed since this commit.")
@click.option("--revision", metavar="REV", help="Show this commit's lock instead of the work tree's.")
def command(name: str, node: str | None, repo: Path | None, form: str, since: str | None, revision: str | None) -> None:
    """Show a cluster's tree, or one node's place."""
    if since is not None and form != "html":
        raise click.UsageError("--since needs --format html. For a change as text, use `gitopsgen diff`.")

    from gitopsgen.commands.show import find_node, map_page, read_cluster
    from gitopsgen.plan import topology_view as view

    checkout = options.open_checkout(repo)
    shown = read_cluster(checkout, name, revision, since)
    cluster, topology = shown.cluster, shown.topology
    node = node and find_node(shown, node)
    if form == "html":
        emit(map_page(checkout, shown, node), nl=False)
    elif form == "mermaid":
        emit(view.node_mermaid(topology, node) if node else view.topology_mermaid(topology))
    elif form == "json":
        print_json(view.node_json(cluster, topology, node) if node else view.topology_json(cluster, topology))
    else:
        emit(view.node_text(cluster, topology, node) if node else view.topology_text(cluster, topology))
