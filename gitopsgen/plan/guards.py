"""When a run must not write."""

from gitopsgen.errors import DiscoveryError
from gitopsgen.formats import hostlist
from gitopsgen.formats.text import counted
from gitopsgen.model.cluster import Guards
from gitopsgen.model.topology import SettledTopology, Topology
from gitopsgen.plan.changes import Plan


def check_enough_seen(guards: Guards, before: Topology, settled: SettledTopology) -> None:
    if cause := why_incomplete(guards, before, settled):
        raise DiscoveryError(
            f"{cause}. Nothing was changed. Check the source and run again; if they are gone for good, use "
            "--forget NODES or --forget-missing."
        )


def why_incomplete(guards: Guards, before: Topology, settled: SettledTopology) -> str | None:
    """Discovery that misses most of a cluster says more about discovery than about the cluster."""
    after = settled.topology
    remaining = {node for node in before.places if node in after.places and not after.lock.nodes[node].elastic}
    missed = [node for node in settled.held if node in remaining]
    if missed and len(missed) / len(remaining) > guards.max_unseen_share:
        return (
            f"discovery did not see {len(missed):,} of {counted(len(remaining), 'placed node')} "
            f"({hostlist.brief(missed)}), so it is probably incomplete"
        )
    return None


def why_large(guards: Guards, plan: Plan) -> str | None:
    before, after = plan.before, plan.after
    guarded = {node for node in before.places if not after.lock.nodes.get(node, before.lock.nodes[node]).elastic}
    if guarded and plan.depth_changes:
        return f"the depth changes from {before.depth} to {counted(after.depth, 'tier')}"
    changed = guarded.intersection((*plan.nodes("removed"), *plan.nodes("moved")))
    if len(changed) > guards.max_changed_nodes and len(changed) / len(guarded) > guards.max_changed_share:
        return (
            f"it removes or moves {len(changed):,} of {counted(len(guarded), 'node')} "
            f"({len(changed) / len(guarded):.0%}; the limit is {guards.max_changed_share * 100:g}%)"
        )
    return None
