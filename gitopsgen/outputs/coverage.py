"""The rule for nodes that an output has no place for: the run says so, and fails if the output has a place for none."""

from collections.abc import Iterator, Sequence

from gitopsgen.errors import InputError
from gitopsgen.formats import hostlist
from gitopsgen.model.observation import Finding
from gitopsgen.outputs.context import RenderContext
from gitopsgen.outputs.parts import Coverage, LeftOut, Part


def without_place(context: RenderContext) -> LeftOut:
    return LeftOut(context.topology.unplaced, "no source gives a place", "Check the sources and the overrides.")


def coverage_findings(output: str, parts: Sequence[Part], context: RenderContext) -> Iterator[Finding]:
    topology = context.topology
    usual = Coverage(topology.places, [without_place(context)])
    coverage = next((part for part in parts if isinstance(part, Coverage)), usual)
    left_out = [group for group in coverage.left_out if group.nodes]
    # An elastic pool at zero may leave only nodes that the output was never meant for.
    if left_out and not coverage.placed and not context.cluster.spec.inventory.elastic.declared:
        where = context.cluster.where("outputs", output)
        causes = (f"{hostlist.brief(group.nodes)}: {group.cause}. {group.remedy}" for group in left_out)
        raise InputError(*(f"{where}: {output} would place no node. {cause}" for cause in causes))
    for group in left_out:
        # The plan already lists the nodes that have no place at all, once for all outputs.
        if nodes := tuple(node for node in group.nodes if node in topology.places):
            yield Finding(coverage.kind, f"{output}: {group.cause}", nodes)
