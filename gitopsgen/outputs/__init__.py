"""Renders a cluster's files: a pure function of the declaration, the topology and the templates."""

from collections.abc import Mapping
from importlib import import_module
from typing import NamedTuple

from gitopsgen.errors import InputError
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.observation import Finding
from gitopsgen.model.stack import Stack
from gitopsgen.model.topology import Topology
from gitopsgen.outputs.assembly import assemble
from gitopsgen.outputs.context import RenderContext
from gitopsgen.outputs.coverage import coverage_findings
from gitopsgen.outputs.host_names import host_name_problems
from gitopsgen.outputs.parts import Part
from gitopsgen.outputs.templates import Templates

# Each module has `render(options, context)`, which yields parts. Assembly derives `argocd` from those.
OUTPUTS = {
    "nfd": "nfd",
    "nodeLabels": "node_labels",
    "slurm": "slurm",
    "slinky": "slinky",
    "kwok": "kwok",
    "kueue": "kueue",
    "kai": "kai",
    "volcano": "volcano",
    "graph": "graph",
}


class Rendered(NamedTuple):
    files: dict[str, str]
    """Text by path below rendered/."""
    findings: tuple[Finding, ...]


def render(
    cluster: Cluster, topology: Topology, fleet_templates: Mapping[str, str], stack: Stack | None = None
) -> Rendered:
    """`fleet_templates` has the fleet's own, by path below templates/."""
    context = RenderContext(cluster, topology, Templates(fleet_templates), stack)
    if problems := [*context.templates.misnamed(), *host_name_problems(context)]:
        raise InputError(*problems)
    parts: list[Part] = []
    findings: list[Finding] = []
    for key, options in cluster.spec.outputs.declared.items():
        if key != "argocd":
            own = list(import_module(f"{__name__}.{OUTPUTS[key]}").render(options, context))
            findings += coverage_findings(key, own, context)
            parts += own
    return Rendered(assemble(parts, context), tuple(findings))
