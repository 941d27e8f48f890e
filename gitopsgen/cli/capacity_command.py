from pathlib import Path

import click

from gitopsgen.cli import options
from gitopsgen.cli.report import emit, print_json
from gitopsgen.formats.hostlist import MAX_HOSTS


@click.command("capacity")
@click.argument("name")
@options.repo_option
@options.format_option("text", "json")
@click.option(
    "--job-nodes",
    multiple=True,
    type=click.IntRange(1, MAX_HOSTS),
    metavar="N",
    help="Count jobs of this many nodes. Give it again for more sizes. Default: spec.jobSizes, or the usual sizes.",
)
@click.option(
    "--without",
    multiple=True,
    type=options.nodes_text,
    metavar="NODES",
    help="Count as if these nodes were out (a hostlist or a shell pattern). Give it again for more.",
)
def command(name: str, repo: Path | None, form: str, job_nodes: tuple[int, ...], without: tuple[str, ...]) -> None:
    """Count the jobs that fit inside one domain or group."""
    from gitopsgen.commands.capacity import count_jobs
    from gitopsgen.plan.capacity_view import as_json, as_text

    capacity = count_jobs(options.open_checkout(repo), name, job_nodes, without)
    if form == "json":
        print_json(as_json(capacity))
    else:
        emit(as_text(capacity))
