"""Renders a cluster's files: a pure function of the declaration, the topology and the templates."""

from collections.abc import Mapping
from importlib import import_module

from gitopsgen.errors import InputError
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.stack import Stack
from gitopsgen.model.topology import Topology
from gitopsgen.outputs.assembly import assemble
from gitopsgen.outputs.parts import Part
from gitopsgen.outputs.scene import Scene
from gitopsgen.outputs.templates import Templates

# Each module has `render(options, scene)`, which yields parts. Assembly derives `argocd` from those.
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


def render(
    cluster: Cluster, topology: Topology, fleet_templates: Mapping[str, str], stack: Stack | None = None
) -> dict[str, str]:
    """Text by path below rendered/. `fleet_templates` has the fleet's own, by path below templates/."""
    scene = Scene(cluster, topology, Templates(fleet_templates), stack)
    if problems := list(scene.templates.misnamed()):
        raise InputError(*problems)
    parts: list[Part] = []
    for key, options in cluster.spec.outputs.declared.items():
        if key != "argocd":
            parts += import_module(f"{__name__}.{OUTPUTS[key]}").render(options, scene)
    return assemble(parts, scene)
