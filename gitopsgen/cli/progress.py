"""What a long run is busy with, on standard error: live on a terminal, plain lines elsewhere."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import click

from gitopsgen.cli.verbose import is_verbose
from gitopsgen.formats.text import one_line

QUIET_SECONDS = 2.0
_DONE = "done"

Show = Callable[[str, str], None]


@contextmanager
def progress() -> Iterator[Show]:
    """Yields the callback for `Run.progress`. Work that ends soon shows nothing. Print results after the block."""
    stages: dict[str, str] = {}
    shows: list[Show] = []
    lock = threading.Lock()
    is_live = sys.stderr.isatty() and not is_verbose()

    def update(cluster: str, stage: str) -> None:
        with lock:
            # Not sooner: worker processes start quickest from a program that has no threads yet.
            if not stages:
                with suppress(RuntimeError):  # At the limit on processes, the run goes on without showing this.
                    timer.start()
            stages[cluster] = stage
            for show in shows:
                show(cluster, stage)

    def reveal() -> None:
        with lock:
            shows.append(show := display.enter_context(_live()) if is_live else _plain)
            for cluster, stage in stages.items():
                if stage != _DONE:
                    show(cluster, stage)

    with ExitStack() as display:
        timer = threading.Timer(QUIET_SECONDS, reveal)
        try:
            yield update
        finally:
            timer.cancel()
            with suppress(RuntimeError):  # It may never have started.
                timer.join()
            # After Ctrl-C, scans that were abandoned still report.
            with lock:
                shows.clear()


def _plain(cluster: str, stage: str) -> None:
    click.echo(one_line(f"{cluster}: {stage}"), err=True)


@contextmanager
def _live() -> Iterator[Show]:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    if not console.is_interactive:
        yield _plain
        return
    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, redirect_stdout=False, redirect_stderr=False) as rows:
        tasks: dict[str, TaskID] = {}

        def show(cluster: str, stage: str) -> None:
            text = one_line(f"{cluster}: {stage}")
            if cluster not in tasks:
                tasks[cluster] = rows.add_task(text, total=None)
            rows.update(tasks[cluster], description=text, visible=stage != _DONE, refresh=True)

        yield show
