from pathlib import Path

import click

from gitopsgen.cli import options
from gitopsgen.cli.progress import progress
from gitopsgen.cli.report import finish, report
from gitopsgen.formats import hostlist


@click.command("plan")
@options.repo_option
@options.cluster_option
@options.format_option("text", "markdown", "json")
@options.large_change_option
@options.forget_options
@options.retired_option
@click.option("--exit-code", is_flag=True, help="Exit with status 3 if there is a change.")
def command(
    repo: Path | None,
    clusters: tuple[str, ...],
    form: str,
    allow_large_change: bool,
    forget: tuple[str, ...],
    forget_missing: bool,
    drop_retired: bool,
    exit_code: bool,
) -> None:
    """Show what reconcile would commit, and write nothing."""
    from gitopsgen.reconcile import Run, plan_fleet
    from gitopsgen.settle import Forget

    checkout = options.open_checkout(repo)
    nodes = frozenset(node for text in forget for node in hostlist.expand(text))
    forgotten = Forget(nodes, forget_missing, retired=drop_retired)
    with progress() as show:
        outcomes = plan_fleet(checkout, Run(clusters, allow_large_change, forgotten, progress=show))
    report(outcomes, form)
    finish(outcomes, differences_count=exit_code)
