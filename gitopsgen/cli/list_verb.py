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
    from gitopsgen.reconcile import Outcome, for_each_cluster
    from gitopsgen.tasks.browse import summary

    checkout = options.open_checkout(repo)
    summaries = []

    def note(cluster: "Cluster") -> Outcome:
        summaries.append(summary(cluster, checkout))
        return Outcome(cluster.name)

    outcomes = for_each_cluster(checkout, clusters, note)
    if form == "json":
        print_json({"clusters": summaries})
    else:
        _print_table(summaries)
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
