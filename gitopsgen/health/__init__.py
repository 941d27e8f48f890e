"""Finds the faults in the cables that discovery saw. Nothing here affects a rendered file."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from gitopsgen.formats.names import natural
from gitopsgen.health.accept import accept
from gitopsgen.health.cabling_plan import check_plan
from gitopsgen.health.cabling_plan.seen import compared_fabrics
from gitopsgen.health.host_links import missing_host_links
from gitopsgen.health.lost_groups import lost_groups
from gitopsgen.health.misplaced_cables import outvoted_cables, wrong_rails
from gitopsgen.health.old_scans import old_scans
from gitopsgen.health.slow_links import slow_links
from gitopsgen.health.survey import Survey
from gitopsgen.health.uplinks import missing_uplinks
from gitopsgen.logs import as_failure, stage
from gitopsgen.model.cabling import SeenFabric
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.health import KINDS, SEVERITIES, Fault, HealthReport
from gitopsgen.model.observation import Observation
from gitopsgen.model.topology import Topology


@stage("health")
def check_health(
    cluster: Cluster, observed: Observation, approved: Topology, now: datetime, root: Path
) -> HealthReport:
    """Never raises: a check that fails is named in `cannot_judge`, and the others still count.

    `root` is the top of the fleet, and `now` is in UTC.
    """
    fabrics = [fabric for fabric in observed.fabrics if not fabric.cabling.hand_written]
    gaps = [fabric.cabling.cannot_judge for fabric in compared_fabrics(fabrics) if fabric.cabling.cannot_judge]
    if not fabrics:
        sources = ", ".join(dict.fromkeys(options.source for options in cluster.spec.discovery))
        gaps.append(f"no source of this cluster ({sources}) reports cables")

    faults: list[Fault] = []
    notes: list[str] = []
    for number, fabric in enumerate(fabrics, 1):
        with _failure_noted(gaps):
            faults += _new_faults(_judge(fabric, cluster, observed, approved, gaps), faults, number)
    if fabrics and cluster.spec.health.plan:
        with _failure_noted(gaps):
            faults, notes = check_plan(cluster, observed, approved, root, faults)
    with _failure_noted(gaps):
        scanned = {name: date for fabric in fabrics for name, date in fabric.cabling.scanned.items()}
        faults += old_scans(scanned, cluster.spec.health.max_age, now)
    with _failure_noted(gaps):
        faults, unused = accept(cluster, faults, now.date(), complete=not gaps)
        notes += unused

    if fabrics and not any(fabric.links for fabric in fabrics) and any(len(fabric.names) > 1 for fabric in fabrics):
        notes.append("No link between switches was seen, so only the hosts' cables are judged.")

    links = sum(len(fabric.cables) + len(fabric.links) for fabric in fabrics)
    cannot_judge = "; ".join(dict.fromkeys(gap.rstrip(".") for gap in gaps)) or None
    failures = tuple(dict.fromkeys(str(gap) for gap in gaps if isinstance(gap, _Failure)))
    return HealthReport(tuple(sorted(faults, key=_worst_first)), cannot_judge, links, tuple(notes), failures)


def _judge(
    fabric: SeenFabric, cluster: Cluster, observed: Observation, approved: Topology, gaps: list[str]
) -> list[Fault]:
    """The rules that need no plan. What they cannot judge is added to `gaps`."""
    if fabric.cabling.intended:
        return []
    survey = Survey(fabric)
    rules: list[Callable[[Survey], Iterable[Fault]]] = [slow_links, wrong_rails, outvoted_cables]
    if any(finding.kind == "incomplete" for finding in observed.findings):
        gaps.append("a scan is incomplete, so a link that it lacks may well be there")
    else:
        has_inventory = str(cluster.spec.inventory.source) != "discovered"
        lost = partial(lost_groups, observed=observed, lock=approved.lock, has_inventory=has_inventory)
        rules += [missing_host_links, missing_uplinks, lost]
    if not survey.has_peers:
        gaps.append("most hosts share their name pattern with too few others to be compared")
    faults: list[Fault] = []
    for rule in rules:
        with _failure_noted(gaps):
            faults += rule(survey)
    return faults


def _new_faults(found: list[Fault], earlier: list[Fault], number: int) -> list[Fault]:
    """Two sources may show one fault twice, or a fault of the same host on each of two fabrics."""
    known = {(fault.id, fault.switches) for fault in earlier}
    new = [fault for fault in found if (fault.id, fault.switches) not in known]
    return new if number == 1 else [replace(fault, id=f"{fault.id}/fabric-{number}") for fault in new]


class _Failure(str):
    """A gap that somebody must mend. The others are limits of a source or of the fabric."""


@contextmanager
def _failure_noted(gaps: list[str]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        gaps += map(_Failure, as_failure(error).problems)


def _worst_first(fault: Fault) -> tuple[object, ...]:
    return fault.accepted, SEVERITIES.index(fault.severity), KINDS.index(fault.kind), natural(fault.id)
