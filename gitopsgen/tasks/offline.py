"""`render` and `validate`: what follows from the declaration and the lock, with no source reachable."""

from collections.abc import Iterable

from gitopsgen.errors import GitopsgenError, InputError
from gitopsgen.model.cluster import Cluster
from gitopsgen.publish.checkout import Checkout, generated_files
from gitopsgen.reconcile import Outcome, Proposal, for_each_cluster, guarded, propose, topology_from
from gitopsgen.settle import Forget
from gitopsgen.validation import validate

_PENDING = "pending discovery: it has no lock yet, and `gitopsgen reconcile` makes the first"


def render_fleet(
    checkout: Checkout, clusters: Iterable[str], *, check: bool, allow_large_change: bool
) -> list[Outcome]:
    def render_one(cluster: Cluster) -> Outcome:
        proposal = propose_offline(cluster, checkout)
        if proposal is None:
            return Outcome(cluster.name, notes=(_PENDING,))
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
            proposal = propose_offline(cluster, checkout)
        except GitopsgenError as error:
            raise InputError(*dict.fromkeys([*problems, *error.problems])) from None
        if problems:
            raise InputError(*problems)
        return Outcome(cluster.name, notes=() if proposal else (_PENDING,))

    return for_each_cluster(checkout, clusters, validate_one)


def propose_offline(cluster: Cluster, checkout: Checkout) -> Proposal | None:
    """None for a cluster that was never discovered."""
    lock = checkout.read_lock(cluster.paths)
    if lock is None:
        return None
    on_disk = generated_files(checkout.work, cluster.paths)
    return propose(cluster, checkout, topology_from(lock, cluster.paths), None, Forget(), on_disk)
