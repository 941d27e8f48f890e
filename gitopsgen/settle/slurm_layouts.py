"""What each Slurm topology must remember from run to run: its block slots, and names that nodes may still hold."""

from dataclasses import replace

from gitopsgen.errors import InputError
from gitopsgen.formats.names import NO_TOPOLOGY, natural
from gitopsgen.formats.node_patterns import NodeSelection
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.lock import SlurmLayout
from gitopsgen.model.observation import Finding, SeenBlocks
from gitopsgen.model.slurm_members import members, switch_path
from gitopsgen.model.spec.outputs.slurm import DeclaredTopology, SlurmFiles
from gitopsgen.model.topology import Topology
from gitopsgen.settle.blocks import settle_blocks
from gitopsgen.settle.holds import Forget


def settle_layouts(
    cluster: Cluster, topology: Topology, approved: Topology, site: SeenBlocks | None, forget: Forget
) -> tuple[dict[str, SlurmLayout], list[Finding]]:
    """By `OUTPUT/TOPOLOGY`."""
    layouts: dict[str, SlurmLayout] = {}
    findings: list[Finding] = []
    elastic = cluster.spec.inventory.elastic.declared
    for output, options in cluster.spec.outputs.declared.items():
        if not isinstance(options, SlurmFiles):
            continue
        keeps_names = options.dynamic and not forget.retired
        was_dynamic = any(old.dynamic for key, old in approved.lock.slurm.items() if key.startswith(f"{output}/"))
        if was_dynamic and not options.dynamic and not forget.retired:
            raise InputError(
                f"{cluster.where('outputs', output)}: without useDynamicNodes old names leave the file, and Slurm dies "
                "on losing a name that a node holds. Once no Node has the annotation, add --drop-retired."
            )
        for wanted in options.wanted:
            key, where = f"{output}/{wanted.name}", cluster.where("outputs", output, *wanted.location)
            old, kind = approved.lock.slurm.get(key), wanted.options.kind
            places = members(wanted, topology)
            # A partition or a selector may have no nodes for a while. A typed list that has none is a mistake.
            vacant = not places and wanted.query is not None and wanted.query.key in topology.lock.facts
            if not places and not vacant and not elastic and kind != "flat":
                raise InputError(f"{where}: no node of the cluster is in topology {wanted.name}. Correct or remove it.")
            if old and old.kind != kind and keeps_names:
                raise InputError(
                    f"{where}: topology {wanted.name} is a {old.kind} topology, and Slurm dies on losing a name that a "
                    f"dynamic node holds. Give the {kind} topology a new name under `topologies`, or add "
                    "--drop-retired if no node holds one."
                )
            old = old if old and old.kind == kind else None
            if vacant and not elastic:
                findings.append(Finding("slurm", f"{where}: no node of the cluster is in topology {wanted.name} now"))
            # With no layout it is rendered flat. An elastic pool gets one as soon as its shape is known.
            if vacant and not old and not (elastic and (kind == "tree" or wanted.options.block_sizes)):
                continue
            if kind == "block":
                kept, may_be_empty = None if forget.names else old, elastic or vacant
                layout = settle_blocks(
                    wanted,
                    topology,
                    approved,
                    kept,
                    site,
                    where,
                    drop_retired=forget.retired,
                    may_be_empty=may_be_empty,
                )
            else:
                layout = SlurmLayout(kind, roots=_roots(wanted, options, topology) if kind == "tree" else ())
            if old and keeps_names:
                layout = replace(layout, retired=tuple(sorted({*old.names} - {*layout.names}, key=natural)))
            if kind == "block" or (kind == "tree" and options.dynamic):
                layouts[key] = replace(layout, dynamic=options.dynamic)
            picked = NodeSelection.of(wanted.nodes).pick(topology.lock.nodes)
            findings += [Finding("slurm", f"{where}: {pattern} matches no node") for pattern in picked.unmatched]
            if unknown := tuple(node for node in picked.nodes if node not in topology.lock.nodes):
                findings.append(Finding("slurm", f"{where}: not in the cluster, so left out of this topology", unknown))

        declared = {f"{output}/{wanted.name}" for wanted in options.wanted}
        for key, old in approved.lock.slurm.items():
            if keeps_names and key.startswith(f"{output}/") and key not in declared:
                layouts[key] = replace(old, slots=(), roots=(), retired=tuple(sorted(old.names, key=natural)))
    return layouts, findings


def _roots(wanted: DeclaredTopology, options: SlurmFiles, topology: Topology) -> tuple[str, ...]:
    """A dynamic node's path creates every switch but its first."""
    paths = (switch_path(place, options) for place in set(members(wanted, topology).values()))
    return tuple(sorted({path[-1] if path else NO_TOPOLOGY for path in paths}, key=natural))
