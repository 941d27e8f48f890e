from pathlib import Path

import click

from gitopsgen.cli import options
from gitopsgen.cli.report import finish, report


@click.command("reconcile")
@options.repo_option
@options.cluster_option
@options.format_option("text", "json")
@options.large_change_option
@options.forget_options
@options.retired_option
def command(
    repo: Path | None,
    clusters: tuple[str, ...],
    form: str,
    allow_large_change: bool,
    forget: tuple[str, ...],
    forget_missing: bool,
    drop_retired: bool,
) -> None:
    """Discover each cluster, and commit what changed."""
    from gitopsgen.reconcile import reconcile

    root = options.open_checkout(repo).root
    outcomes = reconcile(
        root,
        clusters,
        allow_large_change=allow_large_change,
        forget=forget,
        forget_missing=forget_missing,
        drop_retired=drop_retired,
    )
    report(outcomes, form)
    finish(outcomes)
