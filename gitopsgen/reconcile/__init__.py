"""The pipeline, from a declaration to a commit. `plan`, `reconcile` and their result types are the public API."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from multiprocessing.pool import ThreadPool
from os import PathLike
from pathlib import Path

from gitopsgen.declaration import load_cluster, select_clusters
from gitopsgen.discovery import discover
from gitopsgen.errors import GitopsgenError, GuardError, InputError
from gitopsgen.formats import hostlist
from gitopsgen.model.cluster import Cluster, Layout
from gitopsgen.model.lock import Lock
from gitopsgen.model.lock_file import dump_lock, parse_lock, refuse_newer
from gitopsgen.model.observation import Finding, Observation
from gitopsgen.model.topology import Settlement, Topology
from gitopsgen.model.tree import Files, Tree
from gitopsgen.outputs import render
from gitopsgen.plan.changes import Plan, compare
from gitopsgen.plan.guards import check_coverage, why_large
from gitopsgen.plan.text_view import commit_message
from gitopsgen.publish.checkout import Checkout, fleet_recipes, fleet_templates
from gitopsgen.publish.git.repository import Revision
from gitopsgen.settle import Forget, settle
from gitopsgen.stack import resolve_stack
from gitopsgen.stack.constraints import constrain
from gitopsgen.validation import validate
from gitopsgen.validation.slinky import slinky_findings

__all__ = ["Finding", "Outcome", "Plan", "plan", "reconcile"]

_SCANS_AT_ONCE = 8


@dataclass(frozen=True)
class Outcome:
    """How one cluster fared. One that a guard stopped has both a plan and an error."""

    cluster: str
    plan: Plan | None = None
    error: GitopsgenError | None = None
    commit: str | None = None
    notes: tuple[str, ...] = ()
    pushed: bool = False
    pull_request: str | None = None
    """Its URL, while one is open."""
    seconds: float = field(default=0, compare=False)

    @property
    def status(self) -> int:
        """0 done, 1 failed, 4 stopped by a guard."""
        return self.error.status if self.error else 0


@dataclass(frozen=True)
class Run:
    """What a run was asked to do. `progress` gets a cluster's name and its stage, from any thread."""

    clusters: tuple[str, ...] = ()
    allow_large_change: bool = False
    forget: Forget = field(default_factory=Forget)
    progress: Callable[[str, str], None] = lambda cluster, stage: None


@dataclass(frozen=True)
class Scan:
    """A cluster as discovery saw it, with the lock that was in force then."""

    cluster: Cluster
    lock_text: str | None
    approved: Topology
    observed: Observation


@dataclass(frozen=True)
class Proposal:
    """A plan, with the lock and rendered files that carry it out."""

    plan: Plan
    files: Files


def plan(
    repo: str | PathLike[str],
    clusters: Iterable[str] = (),
    *,
    allow_large_change: bool = False,
    forget: Iterable[str] = (),
    forget_missing: bool = False,
    drop_retired: bool = False,
) -> list[Outcome]:
    """What `reconcile` would commit. It writes nothing."""
    run = Run(_several(clusters), allow_large_change, _forgotten(forget, forget_missing, drop_retired))
    return plan_fleet(Checkout(Path(repo)), run)


def reconcile(
    repo: str | PathLike[str],
    clusters: Iterable[str] = (),
    *,
    allow_large_change: bool = False,
    forget: Iterable[str] = (),
    forget_missing: bool = False,
    drop_retired: bool = False,
) -> list[Outcome]:
    """Discovers the named clusters, or all, and makes one commit for each that changed."""
    run = Run(_several(clusters), allow_large_change, _forgotten(forget, forget_missing, drop_retired))
    return commit_fleet(Checkout(Path(repo)), run)


def plan_fleet(checkout: Checkout, run: Run) -> list[Outcome]:
    def plan_one(scan: Scan) -> Outcome:
        return guarded(propose_on(checkout.head(), scan, checkout, run).plan, run.allow_large_change)

    return for_each_scan(checkout, run, plan_one)


def commit_fleet(checkout: Checkout, run: Run) -> list[Outcome]:
    checkout.git().check_ready()
    with checkout.work.exclusively():
        return for_each_scan(checkout, run, lambda scan: commit_scan(scan, checkout, run))


def commit_scan(scan: Scan, checkout: Checkout, run: Run) -> Outcome:
    base, paths = checkout.head(), scan.cluster.paths
    proposal = propose_on(base, scan, checkout, run)
    outcome = guarded(proposal.plan, run.allow_large_change)
    if outcome.error:
        return outcome
    commit = checkout.commit(paths, proposal.files, _message(proposal, checkout), base, scan.lock_text)
    return replace(outcome, commit=commit, notes=tuple(checkout.commit_warnings(paths)) if commit else ())


def scan_cluster(cluster: Cluster, checkout: Checkout) -> Scan:
    lock_text = checkout.read_lock(cluster.paths)
    approved = topology_from(lock_text, cluster.paths)
    return Scan(cluster, lock_text, approved, discover(cluster, checkout.root, approved))


def propose_on(base: Revision, scan: Scan, checkout: Checkout, run: Run) -> Proposal:
    old_files = checkout.committed_files(base, scan.cluster.paths)
    refuse_newer(old_files.get(scan.cluster.paths.lock, ""), f"{scan.cluster.paths.lock} in HEAD")
    return propose(scan.cluster, checkout.work, scan.approved, scan.observed, run.forget, old_files)


def propose(
    cluster: Cluster,
    fleet: Tree,
    approved: Topology,
    observed: Observation | None,
    forget: Forget,
    old_files: Files,
) -> Proposal:
    """Everything after discovery. With no observation it needs no cluster and no credentials."""
    settled = settle(cluster, approved, observed, forget)
    check_coverage(cluster.spec.guards, approved, settled)
    if stack := resolve_stack(cluster, fleet_recipes(fleet)):
        settled = constrain(stack, settled, approved, observed)
    rendered, findings = render(cluster, settled.topology, fleet_templates(fleet), stack)
    settled = replace(settled, findings=(*findings, *settled.findings))
    validate(cluster, rendered)
    settled = replace(settled, findings=(*settled.findings, *slinky_findings(cluster)))
    files = {cluster.paths.lock: dump_lock(settled.topology.lock)}
    files |= {f"{cluster.paths.rendered}/{path}": text for path, text in rendered.items()}
    changes = compare(cluster.name, approved, settled, old_files, files)
    return Proposal(replace(changes, large=why_large(cluster.spec.guards, changes)), files)


def for_each_scan(checkout: Checkout, run: Run, job: Callable[[Scan], Outcome]) -> list[Outcome]:
    names = select_clusters(checkout.work, run.clusters)
    return scan_each(names, lambda name: scan_cluster(load_cluster(checkout.work, name), checkout), run, job)


def scan_each(
    names: Sequence[str], scanner: Callable[[str], Scan], run: Run, job: Callable[[Scan], Outcome]
) -> list[Outcome]:
    """Discovers the clusters side by side, and gives each to `job` in turn. One that fails does not stop the others."""

    def scan_one(name: str) -> tuple[Scan | GitopsgenError, float]:
        run.progress(name, "discovering")
        start = time.monotonic()
        try:
            return scanner(name), time.monotonic() - start
        except GitopsgenError as error:
            return error, time.monotonic() - start

    outcomes = []
    with ExitStack() as stack:
        each = stack.enter_context(ThreadPool(_SCANS_AT_ONCE)).imap if len(names) > 1 else map
        for name, (scan, seconds) in zip(names, each(scan_one, names), strict=True):
            start = time.monotonic()
            try:
                if isinstance(scan, GitopsgenError):
                    raise scan
                run.progress(name, "rendering")
                outcome = job(scan)
            except GitopsgenError as error:
                outcome = Outcome(name, error=error)
            outcomes.append(replace(outcome, seconds=seconds + time.monotonic() - start))
            run.progress(name, "done")
    return outcomes


def for_each_cluster(checkout: Checkout, wanted: Iterable[str], job: Callable[[Cluster], Outcome]) -> list[Outcome]:
    """One failing cluster does not stop the others."""
    outcomes = []
    for name in select_clusters(checkout.work, wanted):
        try:
            outcomes.append(job(load_cluster(checkout.work, name)))
        except GitopsgenError as error:
            outcomes.append(Outcome(name, error=error))
    return outcomes


def guarded(changes: Plan, allow_large_change: bool) -> Outcome:
    if not changes.large or allow_large_change:
        return Outcome(changes.cluster, changes)
    message = f"stopped, because {changes.large}. Nothing was written. If that is right, add --allow-large-change."
    return Outcome(changes.cluster, changes, GuardError(message))


def topology_from(lock_text: str | None, paths: Layout) -> Topology:
    return Topology.from_lock(Lock() if lock_text is None else parse_lock(lock_text, paths.lock))


def _message(proposal: Proposal, checkout: Checkout) -> str:
    """After `render` or `adopt` the lock on disk is ahead of the branch, and the message must cover both steps."""
    changes, paths = proposal.plan, Layout(proposal.plan.cluster)
    # A committed lock that does not load must not block the commit that repairs it.
    with suppress(InputError):
        if changes.has_changes and (committed := checkout.head().read(paths.lock)) != checkout.work.read(paths.lock):
            since_commit = compare(changes.cluster, topology_from(committed, paths), Settlement(changes.after), {}, {})
            changes = replace(since_commit, files=changes.files, large=changes.large)
    return commit_message(changes)


def _forgotten(hostlists: Iterable[str], missing: bool, retired: bool) -> Forget:
    try:
        nodes = frozenset(node for text in _several(hostlists) for node in hostlist.expand(text))
    except hostlist.HostlistError as error:
        raise InputError(f"forget: {error}") from None
    return Forget(nodes, missing, retired=retired)


def _several(names: Iterable[str]) -> tuple[str, ...]:
    """A string is an iterable of strings too, but nobody means its letters."""
    return (names,) if isinstance(names, str) else tuple(names)
