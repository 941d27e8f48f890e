from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gitopsgen.cli import options
from gitopsgen.cli.report import complain, finish, print_json

if TYPE_CHECKING:
    from gitopsgen.model.cluster import Cluster


@click.command("list")
@options.repo_option
@options.cluster_option
@options.format_option("text", "json")
def command(repo: Path | None, clusters: tuple[str, ...], form: str) -> None:
    """List the fleet's clusters."""
    from gitopsgen.declaration import cluster_names
    from gitopsgen.reconcile import Outcome, for_each_cluster
    from gitopsgen.tasks.browse import summary

    checkout = options.open_checkout(repo)
    summaries = []

    def note(cluster: "Cluster") -> Outcome:
        summaries.append(summary(cluster, checkout))
        return Outcome(cluster.name)

    # An empty fleet is an answer here, so that a workflow that fans out over it passes.
    outcomes = for_each_cluster(checkout, clusters, note) if clusters or cluster_names(checkout.work) else []
    if form == "json":
        failed = [{"name": item.cluster, "errors": item.error.problems} for item in outcomes if item.error]
        print_json({"clusters": summaries, "failed": failed})
    else:
        _print_table(summaries)
    if not outcomes:
        click.echo(f"There is no cluster in {checkout.root}. Start one with `gitopsgen init`.", err=True)
    for outcome in outcomes:
        if outcome.error:
            complain(outcome.error, outcome.cluster)
    finish(outcomes)


def _print_table(summaries: list[dict[str, Any]]) -> None:
    rows = [("CLUSTER", "NODES", "GROUPS", "DOMAINS", "SOURCES", "OUTPUTS")]
    for item in summaries:
        nodes = "pending" if item["pending"] else str(item["nodes"])
        groups, domains = "/".join(map(str, item["groupsPerTier"])) or "-", str(item["domains"] or "-")
        rows.append((item["name"], nodes, groups, domains, ",".join(item["sources"]), ",".join(item["outputs"])))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
