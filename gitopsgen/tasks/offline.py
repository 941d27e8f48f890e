"""`render` and `validate`: what follows from the declaration and the lock, with no source reachable."""

from collections.abc import Iterable
from typing import NamedTuple

from gitopsgen.errors import GitopsgenError, InputError
from gitopsgen.model.cluster import Cluster
from gitopsgen.publish.checkout import Checkout, fleet_recipes, generated_files
from gitopsgen.reconcile import Outcome, Proposal, for_each_cluster, guarded, propose, topology_from
from gitopsgen.settle import Forget
from gitopsgen.stack import resolve_stack
from gitopsgen.stack.constraints import broken_by
from gitopsgen.validation import validate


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
        proposal = _propose(cluster, checkout, Forget(retired=drop_retired))
        if isinstance(proposal, _Pending):
            return Outcome(cluster.name, notes=proposal.notes)
        outcome = guarded(proposal.plan, allow_large_change or check)
        if not check and not outcome.error:
            checkout.write(cluster.paths, proposal.files)
        return outcome

    with checkout.work.exclusively():
        return for_each_cluster(checkout, clusters, render_one)


def validate_fleet(checkout: Checkout, clusters: Iterable[str]) -> list[Outcome]:
    def validate_one(cluster: Cluster) -> Outcome:
        prefix = f"{cluster.paths.rendered}/"
        on_disk = {path.removeprefix(prefix): text for path, text in checkout.work.read_folder(prefix[:-1]).items()}
        problems: list[str] = []
        try:
            validate(cluster, on_disk)
        except GitopsgenError as error:
            problems += error.problems
        # Overrides, profiles and templates show their faults only when they are used.
        try:
            proposal = _propose(cluster, checkout, Forget())
        except GitopsgenError as error:
            raise InputError(*dict.fromkeys([*problems, *error.problems])) from None
        if problems:
            raise InputError(*problems)
        if isinstance(proposal, _Pending):
            return Outcome(cluster.name, notes=proposal.notes)
        unchecked = (finding.message for finding in proposal.plan.findings if finding.kind == "unchecked")
        return Outcome(cluster.name, notes=tuple(unchecked))

    return for_each_cluster(checkout, clusters, validate_one)


def _propose(cluster: Cluster, checkout: Checkout, forget: Forget) -> Proposal | _Pending:
    # A stack needs no discovery, so its faults show in the pull request that declares the cluster.
    if stack := resolve_stack(cluster, fleet_recipes(checkout.work)):
        # No Nodes break no rule, but a rule that cannot be read is refused.
        broken_by(stack, {})
    lock = checkout.read_lock(cluster.paths)
    if lock is None:
        return _Pending("it has no lock yet, and `gitopsgen reconcile` makes the first")
    approved = topology_from(lock, cluster.paths)
    if unanswered := [item.key for item in cluster.spec.questions if item.key not in approved.lock.facts]:
        return _Pending(f"`gitopsgen reconcile` must first ask the cluster for {', '.join(unanswered)}")
    return propose(cluster, checkout.work, approved, None, forget, generated_files(checkout.work, cluster.paths))
