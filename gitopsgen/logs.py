"""What `-v` and `-vv` show beside each module's own log: the cluster at hand, the stages, and a failure's traceback.

Nothing logs above INFO, so a program that calls the Python API sees nothing unless it asks.
"""

import logging
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from gitopsgen.errors import GitopsgenError, InternalError

_log = logging.getLogger(__name__)

current_cluster = ContextVar("current_cluster", default="")


@contextmanager
def working_on(cluster: str) -> Iterator[None]:
    """Clusters are discovered side by side, so each line must say whose it is."""
    token = current_cluster.set(cluster)
    try:
        yield
    finally:
        current_cluster.reset(token)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Logs how long a block or a decorated function takes."""
    start, result = time.monotonic(), "failed after"
    try:
        yield
        result = "took"
    finally:
        _log.info("%s %s %.2f s", name, result, time.monotonic() - start)


def as_failure(error: Exception) -> GitopsgenError:
    """The error to report for any exception. An unexpected one's own text is left out, since it may quote a secret."""
    kind = type(error).__name__
    if _log.isEnabledFor(logging.DEBUG):
        frames = "".join(traceback.format_tb(error.__traceback__)).splitlines()
        for line in ("Traceback (most recent call last):", *frames, kind):
            _log.debug("%s", line)
    if isinstance(error, GitopsgenError):
        return error
    if isinstance(error, MemoryError):
        return GitopsgenError("out of memory. Give the run more, or take fewer clusters at once with --cluster.")
    failure = InternalError(
        f"unexpected {kind}. This is a bug in gitopsgen. Run again with -vv to get the traceback, and report it."
    )
    failure.__cause__ = error
    return failure
