"""Stops a user's template or pattern that would not end."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

MAX_CPU_SECONDS = 10


@contextmanager
def cpu_limit(seconds: float | None = None) -> Iterator[None]:
    """Raises TimeoutError in the body. Only the main thread gets signals, so on another there is no limit."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    seconds = seconds or MAX_CPU_SECONDS
    # The timer also counts the threads that scan other clusters meanwhile, so it only says when to look.
    end = time.thread_time() + seconds

    def look(*_: object) -> None:
        if time.thread_time() > end:
            raise out_of_time(seconds)

    handler = signal.signal(signal.SIGVTALRM, look)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.1, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)


def out_of_time(seconds: float) -> TimeoutError:
    return TimeoutError(f"it ran longer than the limit of {seconds:g} CPU second{'' if seconds == 1 else 's'}")
