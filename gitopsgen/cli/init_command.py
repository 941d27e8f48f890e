from pathlib import Path

import click

from gitopsgen.cli import options
from gitopsgen.cli.paths import openable
from gitopsgen.cli.report import emit
from gitopsgen.formats.labels import parse_labels


@click.command("init")
@click.argument("name")
@click.option("--source", required=True, metavar="KIND", help="Where the topology comes from, such as infiniband.")
@click.option(
    "--file",
    "files",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A saved scan or API reply, to be copied beside the declaration. Give it again for more.",
)
@click.option(
    "--nodes",
    type=options.hostlist_text,
    metavar="HOSTLIST",
    help="The cluster's nodes. Default: every host that the source names.",
)
@click.option(
    "--node-list",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Saved output of `kubectl get nodes -o json`. It lists the nodes, and a stack is proposed from it.",
)
@click.option(
    "--label",
    "labels",
    multiple=True,
    callback=options.checked_labels,
    metavar="KEY=VALUE",
    help="A label for the cluster, which may select defaults. Give it again for more.",
)
@click.option(
    "--output",
    "outputs",
    multiple=True,
    type=click.Choice(["nfd", "slurm", "kwok"]),
    help="What to render. Give it again for more. Default: what the fleet's defaults choose, or else all three.",
)
@click.option("--repo-url", metavar="URL", help="This repository, as Argo CD reaches it. Default: the remote `origin`.")
@click.option(
    "--gitopsgen-url", metavar="URL@REF", help="The gitopsgen that the workflows install. Default: the running one."
)
@options.forge_option
@options.repo_option
def command(
    name: str,
    source: str,
    files: tuple[Path, ...],
    nodes: str | None,
    node_list: Path | None,
    labels: tuple[str, ...],
    outputs: tuple[str, ...],
    repo_url: str | None,
    gitopsgen_url: str | None,
    forge: str | None,
    repo: Path | None,
) -> None:
    """Declare a new cluster.

    In a new fleet it also writes the workflows and, for Kubernetes, the bootstrap Application. To start a fleet in a
    subfolder of a repository, name that folder with --repo. Outside a repository, it makes one.
    """
    from gitopsgen.commands.init import init_cluster

    root = options.top_to_declare_in(repo)
    written, steps = init_cluster(
        root, name, source, files, nodes, repo_url, gitopsgen_url, node_list, parse_labels(labels), forge, outputs
    )
    for path in written:
        emit(f"wrote {openable(path)}")
    for step in steps:
        click.echo(openable(step), err=True)
