"""`render` and `validate`: what follows from the declaration and the lock, with no source reachable."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from gitopsgen.errors import GitopsgenError, InputError
from gitopsgen.formats.text import read_text
from gitopsgen.model.cluster import Cluster, Layout
from gitopsgen.model.tree import UNREADABLE, Files
from gitopsgen.publish.approved import topology_from
from gitopsgen.publish.checkout import Checkout, changes_between, fleet_recipes, generated_files
from gitopsgen.reconcile.fleet import for_each_cluster, guarded
from gitopsgen.reconcile.pipeline import plan_cluster
from gitopsgen.reconcile.run import Outcome, Proposal
from gitopsgen.settle import Forget
from gitopsgen.stack import resolve_stack
from gitopsgen.stack.constraints import broken_by
from gitopsgen.validation import validate

_NOTED = ("unchecked", "static-topology")
"""The findings that `validate` repeats: they are about the declaration, not about one run."""


class _Pending(NamedTuple):
    """Why a cluster cannot be rendered before it is discovered."""

    cause: str

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"pending discovery: {self.cause}",)


def render_fleet(
    checkout: Checkout, clusters: Iterable[str], *, check: bool, allow_large_change: bool, drop_retired: bool = False
) -> list[Outcome]:
    def render_one(cluster: Cluster) -> Outcome:
        on_disk = _on_disk(checkout, cluster.paths)
        proposal = _propose(cluster, checkout, on_disk, Forget(retired=drop_retired))
        if isinstance(proposal, _Pending):
            return Outcome(cluster.name, notes=proposal.notes)
        outcome = guarded(proposal.plan, allow_large_change or check)
        if not check and not outcome.error:
            checkout.work.write(changes_between(on_disk, proposal.files))
        return outcome

    with checkout.work.exclusively():
        return for_each_cluster(checkout.work, clusters, render_one)


def validate_fleet(checkout: Checkout, clusters: Iterable[str]) -> list[Outcome]:
    def validate_one(cluster: Cluster) -> Outcome:
        prefix = f"{cluster.paths.rendered}/"
        on_disk = _on_disk(checkout, cluster.paths)
        rendered = {path.removeprefix(prefix): text for path, text in on_disk.items() if path.startswith(prefix)}
        problems: list[str] = []
        try:
            validate(cluster, rendered)
        except GitopsgenError as error:
            problems += error.problems
        # Overrides, profiles and templates show their faults only when they are used.
        try:
            proposal = _propose(cluster, checkout, on_disk, Forget())
        except GitopsgenError as error:
            raise InputError(*dict.fromkeys([*problems, *error.problems])) from None
        if problems:
            raise InputError(*problems)
        if isinstance(proposal, _Pending):
            return Outcome(cluster.name, notes=proposal.notes)
        notes = (finding.message for finding in proposal.plan.findings if finding.kind in _NOTED)
        return Outcome(cluster.name, notes=tuple(notes))

    return for_each_cluster(checkout.work, clusters, validate_one)


def _on_disk(checkout: Checkout, paths: Layout) -> Files:
    """The work tree forgives CRLF as `core.autocrlf`'s doing. Where Git has it too, Slurm and Argo CD will get it."""
    files, repository = generated_files(checkout.work, paths), checkout.repository
    listing = repository.run("ls-files", "--eol", "-z", "--", paths.rendered) if repository else b""
    for entry in listing.split(b"\0"):
        path = os.fsdecode(entry.partition(b"\t")[2])
        if entry.startswith((b"i/crlf", b"i/mixed")) and files.get(path, UNREADABLE) != UNREADABLE:
            files[path] = read_text(checkout.root / path, path, exact=True)
    return files


def _propose(cluster: Cluster, checkout: Checkout, on_disk: Files, forget: Forget) -> Proposal | _Pending:
    # A stack needs no discovery, so its faults show in the pull request that declares the cluster.
    if stack := resolve_stack(cluster, fleet_recipes(checkout.work)):
        # No Nodes break no rule, but a rule that cannot be read is refused.
        broken_by(stack, {})
    lock = checkout.read_lock(cluster.paths)
    if lock is None:
        return _Pending("it has no lock yet, and `gitopsgen reconcile` makes the first")
    approved = topology_from(lock, cluster.paths)
    if unanswered := [item.key for item in cluster.spec.fact_queries if item.key not in approved.lock.facts]:
        return _Pending(f"`gitopsgen reconcile` must first ask the cluster for {', '.join(unanswered)}")
    return plan_cluster(cluster, checkout.work, approved, None, forget, on_disk)
