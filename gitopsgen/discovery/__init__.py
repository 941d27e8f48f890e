"""The only stage that reads a cluster or a cloud."""

import logging
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

from gitopsgen.discovery.answers import Answer
from gitopsgen.discovery.context import Context, Inventory
from gitopsgen.discovery.facts import with_facts
from gitopsgen.discovery.inventories import read_inventory
from gitopsgen.discovery.join import JoinedAnswer, NodeIndex, join
from gitopsgen.discovery.merge import merge
from gitopsgen.discovery.scan_dates import saved_dates
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats.node_patterns import NodeSelection
from gitopsgen.formats.text import counted
from gitopsgen.logs import stage
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.lock import Lock
from gitopsgen.model.observation import Finding, Observation
from gitopsgen.model.spec.sources import options_of
from gitopsgen.model.spec.sources.base import SourceOptions
from gitopsgen.model.spec.sources.service import ServiceOptions
from gitopsgen.model.topology import Topology

_log = logging.getLogger(__name__)


@stage("discover")
def discover(cluster: Cluster, root: Path, approved: Topology) -> Observation:
    """`approved` only breaks ties and spells names; it never stands in for an answer."""
    context = Context(cluster, root / cluster.paths.folder, cluster.paths.folder)
    context = replace(context, inventory=read_inventory(context))
    return with_facts(_observe(context, cluster.spec.discovery, approved), context, approved.lock)


def discover_from(cluster: Cluster, source: SourceOptions, folder: Path) -> Observation:
    """What one source says, in place of the declared ones. It asks no live inventory."""
    listed = getattr(cluster.spec.inventory, "nodes", None)
    return _observe(Context(cluster, folder, "", Inventory(listed)), (source,), Topology.from_lock(Lock()))


def source_module(source: str) -> ModuleType:
    """The module with the source's `read`. It loads only now, since most runs use one or two sources."""
    return import_module(f"{__name__}.sources.{options_of(source).__module__.rpartition('.')[2]}")


def _observe(context: Context, sources: tuple[SourceOptions, ...], approved: Topology) -> Observation:
    inventory, elastic = context.inventory, context.cluster.spec.inventory.elastic
    node_index = NodeIndex(inventory, approved.lock.nodes)
    answers: dict[int, JoinedAnswer] = {}
    blocks = None
    # A source that reads names is asked last, since the others may bring them. Its answer keeps its rank.
    for index, options in sorted(enumerate(sources), key=lambda item: item[1].reads_node_names):
        if options.reads_node_names and inventory.nodes is None:
            hosts = {node: None for joined in answers.values() for node in joined.places}
            context = replace(context, inventory=replace(inventory, nodes=tuple(hosts)))
        where = f"{context.cluster.where('discovery', index)}: source {options.source}"
        answer = _ask(options, context, where)
        _log.info("source %s answered with %s", options.source, counted(len(answer.hosts), "host"))
        # An empty source may be a pool at zero. If it had lasting nodes, they are held and the guards count them.
        if not answer.hosts and not elastic.declared:
            raise DiscoveryError(f"{where} names no host at all. Nothing was changed; check the source and run again.")
        joined = join(answer, options, node_index, approved, where)
        if answer.hosts and not joined.places:
            joined.findings.append(Finding("unmatched", f"{where} {_mismatch(answer, inventory)}"))
        answers[index] = joined
        blocks = blocks or answer.blocks

    observed = replace(merge([answers[index] for index in sorted(answers)], inventory, approved), blocks=blocks)
    named = NodeSelection.of(elastic.nodes).pick(observed.listed).nodes
    everyone_is_elastic = elastic.everything or (elastic.declared and {*observed.listed} <= {*named, *observed.elastic})
    if not observed.paths and not observed.domains and not everyone_is_elastic:
        causes = [finding.message for finding in observed.findings if finding.kind == "unmatched"]
        raise DiscoveryError(*causes, "discovery places no node. Nothing was changed.")
    return observed


def _ask(options: SourceOptions, context: Context, where: str) -> Answer:
    try:
        answer: Answer = source_module(options.source).read(options, context)
    except DiscoveryError as error:
        if options.file:
            raise  # It names the file already.
        raise DiscoveryError(f"{where}: {error.problems[0]}", *error.problems[1:]) from None
    if answer.cabling and not answer.cabling.hand_written:
        answer.cabling.scanned |= saved_dates(options.scan_files, context)
    if isinstance(options, ServiceOptions) and not options.file and options.why_not_private:
        message = f"{where} {options.why_not_private}, so its credentials and answer are open to anyone on the way"
        answer.findings.append(Finding("insecure", f'{message}. Use https, with "caBundle" for a private CA'))
    return answer


def _mismatch(answer: Answer, inventory: Inventory) -> str:
    theirs = ", ".join(sorted(answer.hosts)[:3])
    if not inventory.nodes:
        return f"places none of the hosts that it names ({theirs}, ...)"
    return (
        f"places no node of the inventory: it names {theirs}, ... and the inventory {', '.join(inventory.nodes[:3])}, "
        '... If these are the same hosts, give the source a "rewrite" rule.'
        + ("" if inventory.kube_nodes else ' For instance ids, give the inventory "instancesFrom".')
    )
