"""What Slurm calls each Kubernetes node, for a topology file that lists nodes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gitopsgen.errors import InputError
from gitopsgen.formats.names import is_host_name, node_object_name
from gitopsgen.formats.slinky_values import naming, node_sets
from gitopsgen.formats.slurm_topology import SlurmTopology
from gitopsgen.model.spec.outputs.slinky import SlinkyOutput
from gitopsgen.outputs.context import RenderContext

_GO_DYNAMIC = "use `useDynamicNodes: true` with `configUpdateMode: skeleton-only`"


def under_slurm_names(
    found: list[SlurmTopology], options: SlinkyOutput, values: Mapping[str, Any], context: RenderContext
) -> list[SlurmTopology]:
    namings = {name: naming(node_set) for name, node_set in node_sets(values).items()}
    queries = {wanted.name: options.names_query(wanted) for wanted in options.wanted}
    where = context.cluster.where("outputs", "slinky")
    renamed = []
    for topology in found:
        nodes = [node for unit in topology.units for node in unit.nodes]
        if nodes and (moving := next((name for name in namings if namings[name] == "moving ordinal"), None)):
            raise InputError(
                f"{context.cluster.where('outputs', 'slinky', 'nodeSets', moving)}: the Slurm names of NodeSet "
                f"{moving} ({moving}-0, ...) move between machines, so a file that lists them goes wrong. Make it a "
                f"DaemonSet, set `pinToNode` or `hostNetwork`, or {_GO_DYNAMIC}."
            )
        if query := queries.get(topology.name):
            answer = context.topology.lock.values(query.key) or {}
            names = {node: answer[node] for node in nodes if node in answer}
            if nodes and not names and not context.cluster.spec.inventory.elastic.declared:
                raise InputError(
                    f"{where}: no node of topology {topology.name} runs a pod that matches {query.key}. Correct "
                    "`namespace` and `podSelector`. Before any pod runs, install with `plugin: topology/flat`."
                )
        else:
            names = {node: _host_name(node, namings, where) for node in nodes}
        _check(names, where)
        units = [replace(unit, nodes=tuple(names[n] for n in unit.nodes if n in names)) for unit in topology.units]
        renamed.append(replace(topology, units=units))
    return renamed


def _host_name(node: str, namings: Mapping[str, str], where: str) -> str:
    """With no NodeSet declared there is only the inventory's word."""
    host = node_object_name(node)
    known = {"host name": host, "short host name": host.partition(".")[0]}
    names = {known.get(kind, "") for kind in namings.values()} or {node}
    if len(names) > 1 or "" in names:
        kinds = ", ".join(f"{name}: {kind}" for name, kind in namings.items())
        raise InputError(
            f"{where}: only its pod can say what Slurm calls {node} ({kinds}). Add a `podSelector`, or {_GO_DYNAMIC}."
        )
    return names.pop()


def _check(names: Mapping[str, str], where: str) -> None:
    machines: dict[str, str] = {}
    for node, name in names.items():
        if not is_host_name(name):
            raise InputError(f"{where}: the pod on {node} has the Slurm name {name[:80]!r}, which is not valid.")
        if (first := machines.setdefault(name, node)) != node:
            raise InputError(
                f"{where}: both {first} and {node} have the Slurm name {name}. Exclude one, or give it Slinky's "
                "hostname-override annotation and add a `podSelector`."
            )
