"""Answers the live questions that outputs ask, under the inventory's node names."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from gitopsgen.discovery.clients.kube_objects import Node
from gitopsgen.discovery.context import Context, Inventory
from gitopsgen.discovery.inventories.slurm import read_partitions, require_partitions
from gitopsgen.discovery.inventories.slurmd_pods import slurm_names
from gitopsgen.discovery.join import NodeIndex
from gitopsgen.errors import DiscoveryError
from gitopsgen.model.fact_queries import FactQuery
from gitopsgen.model.lock import Facts, Lock
from gitopsgen.model.observation import Finding, Observation, Software
from gitopsgen.model.spec.inventories import KubernetesInventory


def with_facts(observed: Observation, context: Context, lock: Lock) -> Observation:
    queries, options = context.cluster.spec.fact_queries, context.cluster.spec.inventory
    nodes = context.inventory.kube_nodes.values()
    facts: Facts = {}
    findings = list(observed.findings)
    by_slurm_name: dict[str, str] = {}
    for query in queries:
        if query.kind == "label":
            facts[query.key] = {node.name: value for node in nodes if (value := node.labels.get(query.subject))}
        elif query.kind == "nodeSelector":
            facts[query.key] = tuple(node.name for node in nodes if node.matches(query.labels))
        elif query.kind == "podSelector" and isinstance(options, KubernetesInventory):
            facts[query.key] = names = slurm_names(query, options, context)
            for known in (lock.values(query.key) or {}, names):
                by_slurm_name |= {name: node for node, name in known.items()}
            if podless := tuple(node for node in sorted({*observed.paths, *observed.domains}) if node not in names):
                message = f"no pod matches {query.key} here; a node keeps its last Slurm name, or is left out"
                findings.append(Finding("no-pod", message, podless))
    observed = replace(observed, facts=facts, findings=tuple(findings))
    if stack := context.cluster.spec.stack:
        observed = replace(observed, software=software_of(nodes, stack.gpu.node_selector))
    asked = [query for query in queries if query.kind == "partition"]
    return _with_partitions(observed, asked, context, by_slurm_name) if asked else observed


def software_of(nodes: Iterable[Node], gpu_selector: Mapping[str, str]) -> dict[str, Software]:
    return {
        node.name: Software(
            node.kubelet_version or "", node.os_image or "", node.kernel_version or "", node.matches(gpu_selector)
        )
        for node in nodes
        if not node.simulated and not node.ghost
    }


def _with_partitions(
    observed: Observation, queries: list[FactQuery], context: Context, by_slurm_name: Mapping[str, str]
) -> Observation:
    partitions = context.inventory.partitions
    if partitions is None:
        try:
            partitions = read_partitions(context)
        except DiscoveryError as error:
            raise DiscoveryError(*(f"{queries[0].key}: {problem}" for problem in error.problems)) from None
    node_index = NodeIndex(Inventory(observed.listed), ())

    def ours(hosts: Iterable[str]) -> set[str]:
        return {node for host in hosts if (node := by_slurm_name.get(host) or node_index.only(host))}

    require_partitions((query.subject for query in queries), partitions, context.cluster.where("outputs"))
    facts = observed.facts | {query.key: tuple(sorted(ours(partitions[query.subject]))) for query in queries}
    shown = ours({host for hosts in partitions.values() for host in hosts})
    return replace(observed, facts=facts, outside_slurm=frozenset(observed.listed) - shown)
