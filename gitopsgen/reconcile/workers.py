"""The processes and threads of a fleet's run: how many there are, which gets a job, and what if one is killed."""

import logging
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, Self, TypeVar, cast

from gitopsgen.errors import GitopsgenError, InputError
from gitopsgen.reconcile.worker_process import WorkerLostError, WorkerProcess, result_of

LIMIT_VARIABLE = "GITOPSGEN_WORKERS"
# Each takes memory, and a container sees all the cores of its host. Commits go one by one, so more would gain little.
_DEFAULT_LIMIT = 8
_ADVICE = f"or set {LIMIT_VARIABLE} to fewer processes. With {LIMIT_VARIABLE}=1, the run starts none."

Result = TypeVar("Result")

_log = logging.getLogger(__name__)


def worker_count(clusters: int) -> int:
    """0 where one would do, since the run's own process is then as fast."""
    limit = os.environ.get(LIMIT_VARIABLE, "").strip() or str(_DEFAULT_LIMIT)
    if not (limit.isdecimal() and len(limit) < 10 and int(limit)):
        raise InputError(f"{LIMIT_VARIABLE} must be a whole number, 1 or more. Correct it, or unset it.")
    count = min(clusters, usable_cores(), int(limit))
    return count if count > 1 else 0


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Enter it before starting any thread. `call` may then be used from many."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._shared: list[WorkerProcess] = []
        self._started: list[WorkerProcess] = []
        self._lock, self._second_try = threading.Lock(), threading.Lock()
        self._is_closed = False

    def __enter__(self) -> Self:
        _log.info("starting %d worker processes", self._count)
        # `call` tries again, and reports a failure under the cluster's name.
        with suppress(GitopsgenError):
            self._fill()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_closed = True
        for worker in self._started:
            worker.stop()
        for worker in self._started:
            worker.join()

    def call(self, job: Callable[[], Result]) -> Result:
        """The job and its result are pickled. It must be safe to repeat."""
        with self._lock:
            self._fill()
            answer = _submit(min(self._shared, key=lambda worker: worker.load), job)
        try:
            return cast(Result, result_of(answer))
        except WorkerLostError as error:
            _log.info("its worker process %s", error)
        return self._call_alone(job)

    def _call_alone(self, job: Callable[[], Result]) -> Result:
        """A worker has several jobs at a time, and only this tells which of them brought it down."""
        with self._second_try:
            with self._lock:
                worker = self._start()
            try:
                return cast(Result, result_of(_submit(worker, job)))
            except WorkerLostError as error:
                raise GitopsgenError(
                    f"its worker process {error}, also on a second try. The usual cause is a lack of memory. "
                    f"Give the run more, {_ADVICE}"
                ) from None
            finally:
                worker.stop()
                worker.join()

    def _fill(self) -> None:
        self._shared = [worker for worker in self._shared if worker.is_alive]
        while len(self._shared) < self._count:
            self._shared.append(self._start())

    def _start(self) -> WorkerProcess:
        if self._is_closed:
            raise GitopsgenError("the run was stopped")
        try:
            self._started.append(worker := WorkerProcess())
        except OSError as error:
            raise _cannot_start(error.strerror) from None
        return worker


def _submit(worker: WorkerProcess, job: Callable[[], object]) -> Future[bytes]:
    try:
        return worker.submit(job)
    except OSError as error:
        raise _cannot_start(error.strerror) from None


def _cannot_start(cause: str | None) -> GitopsgenError:
    return GitopsgenError(f"cannot start a worker process: {cause}. Raise the limit on processes or memory, {_ADVICE}")


class Threads:
    """Jobs start in the order given. Leaving the block drops those that have not started, and waits for none.

    The standard pools do not fit. That of multiprocessing needs /dev/shm, which some containers lack, and that of
    concurrent.futures waits at exit for a scan that Ctrl-C has abandoned.
    """

    def __init__(self, count: int) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._wanted, self._started, self._is_closed = count, 0, False

    def __enter__(self) -> Self:
        # A limit on processes counts threads too. With fewer, the run is only slower.
        with suppress(RuntimeError):
            while self._started < self._wanted:
                threading.Thread(target=self._serve, daemon=True).start()
                self._started += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed = True
        for _thread in range(self._started):
            self._jobs.put(None)

    def submit(self, job: Callable[[], Result]) -> Future[Result]:
        answer = Future[Result]()
        if self._started:
            self._jobs.put((job, answer))
        else:
            answer.set_result(job())
        return answer

    def _serve(self) -> None:
        while (item := self._jobs.get()) and not self._is_closed:
            job, answer = item
            try:
                answer.set_result(job())
            except BaseException as error:
                answer.set_exception(error)
