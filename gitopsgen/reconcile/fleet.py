"""The loops over a fleet's clusters. One cluster that fails, for whatever reason, does not stop the others."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from gitopsgen.declaration import load_cluster
from gitopsgen.declaration.selection import Selection, select_clusters
from gitopsgen.errors import GuardError
from gitopsgen.logs import as_failure, working_on
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.health import HealthReport
from gitopsgen.model.tree import Tree
from gitopsgen.plan.changes import Plan
from gitopsgen.reconcile.pipeline import scan_cluster
from gitopsgen.reconcile.run import Base, Outcome, Run, Scan
from gitopsgen.reconcile.workers import Threads, Workers, worker_count

_SCANS_AT_ONCE = 8
# Clusters that are ready wait in memory for their turn. More would only help behind one scan that is far the slowest.
_MOST_WAITING = 16
# In a worker. Its threads are there to wait for scans; rendering side by side would only take more memory.
_preparing = threading.Lock()

Result = TypeVar("Result")
Prepared = TypeVar("Prepared")
_Step = Callable[[Any], object]


@dataclass(frozen=True)
class _Work:
    """A cluster on its way. `value` is what the last step gave; once that is an `Outcome`, no step follows."""

    name: str
    value: Any
    health: HealthReport | None = None
    seconds: float = 0

    def then(self, step: _Step | None) -> "_Work":
        if step is None or isinstance(self.value, Outcome):
            return self
        start = time.monotonic()
        value = attempt(self.name, partial(step, self.value))
        health = value.health if isinstance(value, Scan | Outcome) else None
        return _Work(self.name, value, health or self.health, self.seconds + time.monotonic() - start)

    @property
    def outcome(self) -> Outcome:
        outcome: Outcome = self.value
        return replace(outcome, health=self.health, seconds=self.seconds)


def scan_and_deliver(
    names: Sequence[str],
    newest_base: Callable[[], Base],
    run: Run,
    prepare: Callable[[Scan], Prepared | Outcome],
    deliver: Callable[[Prepared], Outcome] | None = None,
    doing: str = "rendering",
) -> list[Outcome]:
    """Discovers and prepares the clusters side by side, and delivers them in turn.

    `prepare` may run in a worker process, and twice. So it changes no file and no branch, and it and its result must
    pickle. If it returns an `Outcome`, there is nothing to deliver.
    """

    # A worker does both before it answers.
    first_stage = f"discovering and {doing}" if worker_count(len(names)) else "discovering"

    def scanner(name: str) -> Callable[[str], Scan]:
        run.progress(name, first_stage)
        return partial(scan_cluster, base=newest_base())

    outcomes = []
    with closing(_side_by_side(names, scanner, prepare)) as ready:
        for work, unprepared in ready:
            if work.health:
                run.progress(work.name, doing)
            outcomes.append(work.then(unprepared).then(deliver).outcome)
            run.progress(work.name, "done")
    return outcomes


def load_and_deliver(
    tree: Tree,
    wanted: Selection,
    prepare: Callable[[Cluster], Prepared | Outcome],
    deliver: Callable[[Prepared], Outcome] | None = None,
) -> list[Outcome]:
    """The same for the commands that render, but discover nothing."""
    with closing(_side_by_side(select_clusters(tree, wanted), lambda _: partial(load_cluster, tree), prepare)) as ready:
        return [work.then(unprepared).then(deliver).outcome for work, unprepared in ready]


def _side_by_side(
    names: Sequence[str], reader_for: Callable[[str], _Step], prepare: _Step
) -> Generator[tuple[_Work, _Step | None], None, None]:
    """In the order of `names`. With no workers, each is only read, and comes with the step that is left to do."""
    count = worker_count(len(names))
    with ExitStack() as stack:
        workers = stack.enter_context(Workers(count)) if count else None

        def start(name: str) -> tuple[_Work, _Step | None]:
            read = reader_for(name)
            if workers is None:
                return _Work(name, name).then(read), prepare
            done = attempt(name, partial(workers.call, partial(_read_and_prepare, name, read, prepare)))
            return (_Work(name, done) if isinstance(done, Outcome) else done), None

        if len(names) <= 1:
            yield from map(start, names)
            return
        at_once = max(_SCANS_AT_ONCE, count)
        threads = stack.enter_context(Threads(min(at_once, len(names))))
        jobs = (threads.submit(partial(start, name)) for name in names)
        started = deque(islice(jobs, at_once + _MOST_WAITING))
        while started:
            yield started.popleft().result()
            started.extend(islice(jobs, 1))


def _read_and_prepare(name: str, read: _Step, prepare: _Step) -> _Work:
    work = _Work(name, name).then(read)
    with _preparing:
        return work.then(prepare)


def for_each_cluster(tree: Tree, wanted: Selection, job: Callable[[Cluster], Outcome]) -> list[Outcome]:
    """One after the other, in this process."""

    def run_one(name: str) -> Outcome:
        return attempt(name, lambda: job(load_cluster(tree, name)))

    return [run_one(name) for name in select_clusters(tree, wanted)]


def attempt(cluster: str, job: Callable[[], Result]) -> Result | Outcome:
    with working_on(cluster):
        try:
            return job()
        except Exception as error:
            return Outcome(cluster, error=as_failure(error))


def guarded(plan: Plan, allow_large_change: bool) -> Outcome:
    if not plan.large or allow_large_change:
        return Outcome(plan.cluster, plan)
    message = f"stopped, because {plan.large}. Nothing was written. If that is right, add --allow-large-change."
    return Outcome(plan.cluster, plan, GuardError(message))
