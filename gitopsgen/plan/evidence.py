"""The cables that show a move, so that a reviewer can have someone look at the very ports."""

from dataclasses import replace

from gitopsgen.formats.names import natural
from gitopsgen.model.observation import Observation
from gitopsgen.plan.changes import Plan, SeenCable


def with_evidence(plan: Plan, observed: Observation | None) -> Plan:
    """No file depends on it, so a cable that flaps does not make a proposed change another one."""
    # Cables explain neither a new domain nor the path that an override gives.
    pinned = {node for node, pin in plan.after.lock.pins.items() if pin.path}
    moves = (change for change in plan.changes if change.kind == "moved" and change.before.path != change.after.path)
    moved = {node for change in moves for node in change.nodes} - pinned
    if observed is None or not moved:
        return plan
    leaves = {node: path.groups[0] for node, path in observed.paths.items() if node in moved}
    evidence: dict[str, list[SeenCable]] = {}
    for fabric in observed.fabrics:
        # Only the fabric that placed a node counts. A second source may show its storage cables.
        placed = {node for node, leaf in leaves.items() if fabric.homes.get(node) == leaf} - evidence.keys()
        for cable in () if fabric.cabling.hand_written else fabric.cables:
            if cable.host in placed:
                seen = SeenCable(fabric.names[cable.switch], cable.port, cable.adapter)
                evidence.setdefault(cable.host, []).append(seen)
    for cables in evidence.values():
        cables.sort(key=lambda cable: (natural(cable.switch), natural(cable.port)))
    return replace(plan, evidence=evidence)
