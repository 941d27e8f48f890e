from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gitopsgen.cli import options
from gitopsgen.cli.report import DIFFERENCES, complain, emit, print_json
from gitopsgen.errors import InputError
from gitopsgen.formats import hostlist
from gitopsgen.formats.text import counted, one_line

if TYPE_CHECKING:
    from gitopsgen.commands.verify.verdict import Verdict

_MOST_LINES = 50
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("verify")
@options.repo_option
@options.cluster_option
@options.format_option("text", "json")
@click.option("--only", type=click.Choice(["kubernetes", "slurm"]), help="Compare with this system alone.")
@click.option("--context", metavar="NAME", help="The kubeconfig context. Default: the inventory's, or the current one.")
@click.option("--nodes", type=_FILE, help="Saved output of `kubectl get nodes -o json`, in place of the cluster.")
@click.option("--topology", type=_FILE, help="Saved output of `scontrol show topology`, in place of Slurm.")
def command(
    repo: Path | None,
    clusters: tuple[str, ...],
    form: str,
    only: str | None,
    context: str | None,
    nodes: Path | None,
    topology: Path | None,
) -> None:
    """Compare Git with live Node labels and Slurm's topology.

    It changes nothing. Exit status 3 says that they differ.
    """
    from gitopsgen.commands.verify import Choices, verify_fleet

    verdicts = verify_fleet(options.open_checkout(repo), clusters, Choices(only, nodes, topology, context))
    if form == "json":
        print_json({"clusters": [_as_json(verdict) for verdict in verdicts]})
    for verdict in verdicts:
        for line in _lines(verdict) if form == "text" else ():
            emit(one_line(line))
        for note in verdict.notes:
            click.echo(f"{verdict.cluster}: {note}", err=True)
        for error in verdict.errors:
            complain(error, verdict.cluster)
    if not any(verdict.checked or verdict.errors for verdict in verdicts):
        raise InputError("Nothing could be compared, so nothing is verified.")
    statuses = {verdict.status for verdict in verdicts}
    raise click.exceptions.Exit(next((status for status in (1, DIFFERENCES) if status in statuses), 0))


def _lines(verdict: "Verdict") -> Iterator[str]:
    if verdict.differences:
        yield f"{verdict.cluster}: {counted(len(verdict.differences), 'difference')} from Git"
    else:
        yield f"{verdict.cluster}: {'agrees with Git' if verdict.checked and not verdict.errors else 'not verified'}"
    for item in verdict.differences[:_MOST_LINES]:
        yield f"  {item.kind:<12} {f'{hostlist.brief(item.nodes)}: ' if item.nodes else ''}{item.message}"
    if (more := len(verdict.differences) - _MOST_LINES) > 0:
        yield f"  ... and {more:,} more; --format json has all"
    if verdict.unknown_to_slurm:
        yield f"  {'unknown':<12} {hostlist.brief(verdict.unknown_to_slurm)}: in Git, but Slurm has no such node"
    yield from (f"  {'checked':<12} {text}" for text in verdict.checked)
    yield from (f"  {'not checked':<12} {text}" for text in verdict.not_checked)
    if any(item.system == "slurm" and item.kind != "unplaced" for item in verdict.differences):
        yield "  Slurm needs Git's topology file, and then `scontrol reconfigure`."


def _as_json(verdict: "Verdict") -> dict[str, Any]:
    return {
        "name": verdict.cluster,
        "status": verdict.status,
        "errors": [problem for error in verdict.errors for problem in error.problems],
        "notes": verdict.notes,
        "checked": verdict.checked,
        "notChecked": verdict.not_checked,
        "differences": [asdict(item) for item in verdict.differences],
        "unknownToSlurm": verdict.unknown_to_slurm,
    }
