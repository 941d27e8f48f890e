"""Stops a user's template or pattern that would not end."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

MAX_CPU_SECONDS = 10


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Raises TimeoutError in the body. It needs the main thread of a process that does nothing else: a `Worker`."""

    def stop(*_: object) -> None:
        raise out_of_time(seconds)

    handler = signal.signal(signal.SIGVTALRM, stop)
    # It repeats, in case the body swallows the error.
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)


def out_of_time(seconds: float) -> TimeoutError:
    return TimeoutError(f"it ran longer than the limit of {seconds:g} CPU second{'' if seconds == 1 else 's'}")
