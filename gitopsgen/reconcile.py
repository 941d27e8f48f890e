"""The pipeline, from a declaration to a commit. `plan`, `reconcile` and their result types are the public API."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from gitopsgen.declaration import load_cluster, select_clusters
from gitopsgen.discovery import discover
from gitopsgen.errors import GitopsgenError, GuardError, InputError
from gitopsgen.formats import hostlist
from gitopsgen.model.cluster import Cluster, Layout
from gitopsgen.model.lock import Lock
from gitopsgen.model.lock_file import dump_lock, parse_lock
from gitopsgen.model.observation import Finding, Observation
from gitopsgen.model.topology import Settlement, Topology
from gitopsgen.model.tree import Files
from gitopsgen.outputs import render
from gitopsgen.plan.changes import Plan, compare
from gitopsgen.plan.guards import check_coverage, why_large
from gitopsgen.plan.text_view import commit_message
from gitopsgen.publish.checkout import Checkout, fleet_templates, generated_files
from gitopsgen.settle import Forget, settle
from gitopsgen.validation import validate

__all__ = ["Finding", "Outcome", "Plan", "plan", "reconcile"]


@dataclass(frozen=True)
class Outcome:
    """How one cluster fared. One that a guard stopped has both a plan and an error."""

    cluster: str
    plan: Plan | None = None
    error: GitopsgenError | None = None
    commit: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def status(self) -> int:
        """0 done, 1 failed, 4 stopped by a guard."""
        return self.error.status if self.error else 0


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
    checkout = Checkout(Path(repo))
    forgotten = _forgotten(forget, forget_missing, drop_retired)

    def plan_one(cluster: Cluster) -> Outcome:
        return guarded(plan_cluster(cluster, checkout, forgotten).plan, allow_large_change)

    return for_each_cluster(checkout, clusters, plan_one)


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
    checkout = Checkout(Path(repo))
    checkout.git().check_ready()
    forgotten = _forgotten(forget, forget_missing, drop_retired)

    def reconcile_one(cluster: Cluster) -> Outcome:
        base = checkout.head()
        proposal = plan_cluster(cluster, checkout, forgotten)
        outcome = guarded(proposal.plan, allow_large_change)
        if outcome.error:
            return outcome
        commit = checkout.commit(cluster.paths, proposal.files, _message(proposal, checkout), base)
        return replace(outcome, commit=commit, notes=tuple(checkout.commit_warnings(cluster.paths)) if commit else ())

    with checkout.work.exclusively():
        return for_each_cluster(checkout, clusters, reconcile_one)


def plan_cluster(cluster: Cluster, checkout: Checkout, forget: Forget) -> Proposal:
    approved = topology_from(checkout.read_lock(cluster.paths), cluster.paths)
    observed = discover(cluster, checkout.root, approved)
    return propose(cluster, checkout, approved, observed, forget, generated_files(checkout.head(), cluster.paths))


def propose(
    cluster: Cluster,
    checkout: Checkout,
    approved: Topology,
    observed: Observation | None,
    forget: Forget,
    old_files: Files,
) -> Proposal:
    """Everything after discovery. With no observation it needs no cluster and no credentials."""
    settled = settle(cluster, approved, observed, forget)
    check_coverage(cluster.spec.guards, approved, settled)
    rendered = render(cluster, settled.topology, fleet_templates(checkout.work))
    validate(cluster, rendered)
    files = {cluster.paths.lock: dump_lock(settled.topology.lock)}
    files |= {f"{cluster.paths.rendered}/{path}": text for path, text in rendered.items()}
    changes = compare(cluster.name, approved, settled, old_files, files)
    return Proposal(replace(changes, large=why_large(cluster.spec.guards, changes)), files)


def for_each_cluster(checkout: Checkout, wanted: Iterable[str], job: Callable[[Cluster], Outcome]) -> list[Outcome]:
    """One failing cluster does not stop the others."""
    outcomes = []
    for name in select_clusters(checkout.work, _several(wanted)):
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
    return Topology(Lock() if lock_text is None else parse_lock(lock_text, paths.lock))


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


def _several(names: Iterable[str]) -> Iterable[str]:
    """A string is an iterable of strings too, but nobody means its letters."""
    return [names] if isinstance(names, str) else names
