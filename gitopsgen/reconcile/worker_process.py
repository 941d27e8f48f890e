"""One worker process of a fleet's run: both ends of the connection to it.

multiprocessing's pools do not fit. They fork a program that has threads, or else import the user's script again, and
one worker that is killed breaks the whole pool.
"""

import errno
import gc
import logging
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NoReturn

from gitopsgen.discovery.clients.command import stop_commands
from gitopsgen.formats.worker import python_command
from gitopsgen.logs import as_failure, current_cluster, working_on

_logger = logging.getLogger("gitopsgen")


class WorkerLostError(Exception):
    """The process ended before it answered."""


class WorkerProcess:
    """It runs each job in a thread of its own, and ends when the connection does, so it never outlives the run."""

    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            for end in (self._socket, theirs):
                end.setblocking(True)  # Whatever default timeout the program has set.
            try:
                self._wait = _fork(theirs) if _may_fork() else _spawn(theirs)
            except OSError:
                self._socket.close()
                raise
        self._connection = Connection(os.dup(self._socket.fileno()))
        self._lock, self._numbers = threading.Lock(), count()
        self._waiting: dict[int, Future[bytes]] = {}
        # It starts with the first job, since a program that has threads cannot fork the next worker.
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._cause = ""
        self.is_alive = True

    @property
    def load(self) -> int:
        return len(self._waiting)

    def submit(self, job: Callable[[], object]) -> "Future[bytes]":
        """Give the future to `result_of`."""
        answer, number = Future[bytes](), next(self._numbers)
        request = (number, _logger.getEffectiveLevel(), pickle.dumps(job))
        with self._lock:
            if not self.is_alive:
                answer.set_exception(WorkerLostError(self._cause))
                return answer
            self._start_reader()
            self._waiting[number] = answer
            with suppress(OSError):  # The reader finds out why.
                self._connection.send(request)
        return answer

    def stop(self) -> None:
        """Abandons the jobs. `join` waits until the process has gone."""
        with self._lock:
            with suppress(OSError):
                self._start_reader()
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_WR)

    def join(self) -> None:
        if self._reader.ident is not None:
            self._reader.join()
        elif self.is_alive:
            self._read()  # There was no thread left for the reader.

    def _start_reader(self) -> None:
        if self._reader.ident is None:
            try:
                self._reader.start()
            except RuntimeError:
                raise OSError(errno.EAGAIN, "there is no thread left to talk to it") from None

    def _read(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                number, body = self._connection.recv()
                if number is None:
                    _log_here(*body)
                else:
                    self._waiting.pop(number).set_result(body)
        status = self._wait()
        with self._lock:
            self._cause = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
            self.is_alive = False
            self._connection.close()
            self._socket.close()
        for answer in self._waiting.values():
            answer.set_exception(WorkerLostError(self._cause))


def result_of(answer: "Future[bytes]") -> Any:
    result, error = pickle.loads(answer.result())
    if error:
        raise error
    return result


def _log_here(cluster: str, name: str, level: int, message: str) -> None:
    # A handler that fails, such as on a closed pipe, must not keep the answers from being read.
    with working_on(cluster), suppress(Exception):
        logging.getLogger(name).log(level, "%s", message)


def _may_fork() -> bool:
    """A fork saves half a second of imports, but is safe only on Linux, in a process with one thread."""
    with suppress(OSError):
        return sys.platform == "linux" and len(list(Path("/proc/self/task").iterdir())) == 1
    return False


def _spawn(connection: socket.socket) -> Callable[[], int]:
    """Returns a function that waits for the exit status. As after a fork, files that the shell passed stay open."""
    command = python_command(__name__, f"_serve_spawned({gc.get_threshold()[0]})")
    return subprocess.Popen(command, stdout=connection.fileno(), close_fds=False, start_new_session=True).wait


def _serve_spawned(gc_threshold: int) -> NoReturn:
    gc.set_threshold(gc_threshold)
    _serve(os.dup(1))


def _fork(connection: socket.socket) -> Callable[[], int]:
    if pid := os.fork():
        return lambda: _wait_for(pid)
    try:
        # Ctrl-C is for the parent, which may want to finish its round.
        os.setsid()
        signal.set_wakeup_fd(-1)
        for number in signal.valid_signals():
            if callable(signal.getsignal(number)):
                signal.signal(number, signal.SIG_DFL)
        gc.freeze()
        _let_go_of_files(keep=connection.fileno())
        _serve(connection.fileno())
    finally:
        os._exit(1)


def _wait_for(pid: int) -> int:
    with suppress(ChildProcessError):  # A program that ignores SIGCHLD gets no status.
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    return 0


def _let_go_of_files(keep: int) -> None:
    """Above all the run's lock. The numbers stay taken, since the parent's objects still know them."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in {int(entry.name) for entry in Path("/proc/self/fd").iterdir()} - {keep, nothing}:
        with suppress(OSError):
            if not os.get_inheritable(descriptor):
                os.dup2(nothing, descriptor, inheritable=False)


class _ToParent(logging.Handler):
    def __init__(self, send: Callable[[int | None, object], None]) -> None:
        super().__init__()
        self._send = send

    def emit(self, record: logging.LogRecord) -> None:
        self._send(None, (current_cluster.get(), record.name, record.levelno, record.getMessage()))


def _serve(descriptor: int) -> NoReturn:
    connection, lock = Connection(descriptor), threading.Lock()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    def send(number: int | None, body: object) -> None:
        with lock, suppress(OSError):
            connection.send((number, body))

    def work(number: int, job: bytes) -> None:
        try:
            try:
                send(number, pickle.dumps((pickle.loads(job)(), None)))
            except Exception as error:
                send(number, pickle.dumps((None, as_failure(error))))
        except BaseException:
            # The parent would wait for ever.
            _end(1)

    _logger.handlers, _logger.propagate = [_ToParent(send)], False
    with suppress(EOFError, OSError):
        while True:
            number, level, job = connection.recv()
            _logger.setLevel(level)
            threading.Thread(target=work, args=(number, job), daemon=True).start()
    # A template or a pattern that is still running has a process in our group, which Ctrl-C did not reach.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with suppress(OSError):
        os.killpg(os.getpid(), signal.SIGTERM)
    _end(0)


def _end(status: int) -> NoReturn:
    stop_commands()
    os._exit(status)
