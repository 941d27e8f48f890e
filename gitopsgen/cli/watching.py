"""The terminal's side of `reconcile --watch`: its log lines, and the signals that end it."""

import signal
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime

import click

from gitopsgen.cli.report import complain
from gitopsgen.declaration.selection import Selection
from gitopsgen.formats.text import one_line
from gitopsgen.logs import as_failure
from gitopsgen.publish.checkout import Checkout
from gitopsgen.reconcile.remote import Remote
from gitopsgen.reconcile.run import Run
from gitopsgen.reconcile.watch import NodeWatches, Wakeups, watch


def keep_reconciling(
    once: Callable[[Run], object], checkout: Checkout, remote: Remote | None, run: Run, interval: float
) -> None:
    wakeups, stages = Wakeups(), dict[str, str]()

    def one_round(changed: tuple[str, ...]) -> None:
        why = f"Nodes came or went in {', '.join(changed)}" if changed else "Scheduled round"
        _say(f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} {why}")
        clusters = Selection(changed, labels=run.clusters.labels) if changed else run.clusters
        try:
            once(replace(run, clusters=clusters, progress=stages.__setitem__))
        except BrokenPipeError:
            raise
        except Exception as error:
            complain(as_failure(error))
        finally:
            stages.clear()

    def on_signal(*_: object) -> None:
        busy = set(stages.values()) - {"done"}
        if wakeups.stopped and busy and all(stage.startswith("discovering") for stage in busy):
            raise KeyboardInterrupt
        if busy and not wakeups.stopped:
            # The signal may have come in the middle of a write to the same stream.
            with suppress(RuntimeError):
                _say("Stopping after this round. A second signal abandons a scan, but never a commit.")
        wakeups.stop()

    with ExitStack() as stack, suppress(KeyboardInterrupt):
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, on_signal))
        watch(one_round, NodeWatches(checkout, remote, run.clusters, wakeups, _say), interval, wakeups)
    _say("Stopped.")


def _say(text: str) -> None:
    click.echo(one_line(text), err=True)
