"""Refuses a host whose name an output cannot write, before validation would blame a file that was never written."""

from collections.abc import Iterator

from gitopsgen.formats import hostlist
from gitopsgen.formats.names import is_dns_subdomain, is_label_value, node_object_name, overflows_slurm
from gitopsgen.model.slurm_members import members
from gitopsgen.outputs.context import RenderContext

_NODE_RULE = 'a Node\'s name has only letters, digits, "." and "-", with a letter or digit at each end of each part'
_NFD_RULE = 'NFD finds a Node by a label that holds its name, in at most 63 characters; "mode: rules" has no such limit'
_SLURM_RULE = "the name ends in more digits than Slurm can read"


def host_name_problems(context: RenderContext) -> Iterator[str]:
    for output, hosts, rule in _refused(context):
        if hosts:
            yield (
                f"{context.cluster.where('outputs', output)}: {output} cannot name {hostlist.brief(hosts)}: {rule}. "
                f"Remove the output {output}, or leave such hosts out with an override that has `exclude: true`. "
                "Or rename them for every output, in the inventory and by `rewrite` on the source; if the lock has "
                "the old names, add `--forget` for those."
            )


def _refused(context: RenderContext) -> Iterator[tuple[str, list[str], str]]:
    outputs = context.cluster.spec.outputs
    if outputs.nfd or outputs.writes_nodes:
        invalid = [node for node in context.topology.places if not is_dns_subdomain(node_object_name(node))]
        present = sorted(set(invalid) - context.topology.absent)
        if outputs.nfd:
            yield "nfd", invalid if outputs.nfd.mode == "rules" else present, _NODE_RULE
        if outputs.nfd and outputs.nfd.mode == "features" and not present:
            yield "nfd", [node for node in context.present if not is_label_value(node)], _NFD_RULE
        if outputs.node_labels:
            yield "nodeLabels", present, _NODE_RULE
        if outputs.slinky and outputs.slinky.dynamic:
            yield "slinky", present, _NODE_RULE
    if outputs.slurm and (long := [node for node in context.topology.discovered if overflows_slurm(node)]):
        listed = {
            node
            for wanted in outputs.slurm.wanted
            for node, place in members(wanted, context.topology).items()
            if wanted.options.kind == "tree" or (wanted.options.kind == "block" and place.domain)
        }
        yield "slurm", [node for node in long if node in listed], _SLURM_RULE
