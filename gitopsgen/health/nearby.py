"""Which nodes suffer from a fault between switches. The map marks them, and a change to them shows the fault."""

from dataclasses import replace

from gitopsgen.model.health import HealthReport
from gitopsgen.model.observation import Observation


def with_switch_nodes(report: HealthReport, observed: Observation) -> HealthReport:
    nodes: dict[str, list[str]] = {name: [] for fault in report.faults if not fault.nodes for name in fault.switches}
    for fabric in observed.fabrics if nodes else ():
        for cable in fabric.cables:
            if cable.host and (name := fabric.names.get(cable.switch, "")) in nodes:
                nodes[name].append(cable.host)
    return replace(report, switch_nodes=nodes)
