"""Finds the faults in the cables that discovery saw. Nothing here affects a rendered file."""

from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path

from gitopsgen.formats.names import natural
from gitopsgen.logs import as_failure, stage
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.health import KINDS, SEVERITIES, Fault, HealthReport
from gitopsgen.model.observation import Observation
from gitopsgen.model.topology import Topology


@stage("health")
def check_health(
    cluster: Cluster, observed: Observation, approved: Topology, now: datetime, root: Path
) -> HealthReport:
    """Never raises: a check that fails is named in `cannot_judge`, and the others still count.

    `root` is the top of the fleet, and `now` has a time zone.
    """
    fabrics = [fabric for fabric in observed.fabrics if not fabric.cabling.hand_written]
    if not fabrics:
        sources = ", ".join(dict.fromkeys(options.source for options in cluster.spec.discovery))
        return HealthReport(cannot_judge=f"no source of this cluster ({sources}) reports cables")
    checks: list[Callable[[], Iterable[Fault]]] = []
    faults: list[Fault] = []
    failures: list[str] = ["no rule has run"]
    for check in checks:
        try:
            faults += check()
        except Exception as error:
            failures += as_failure(error).problems
    links = sum(len(fabric.cables) + len(fabric.links) for fabric in fabrics)
    return HealthReport(tuple(sorted(faults, key=_worst_first)), " ".join(failures) or None, links)


def _worst_first(fault: Fault) -> tuple[object, ...]:
    return fault.accepted, SEVERITIES.index(fault.severity), KINDS.index(fault.kind), natural(fault.id)
