"""The rule for nodes that an output has no place for: the run says so, and fails if the output has a place for none."""

from collections.abc import Iterator, Sequence

from gitopsgen.errors import InputError
from gitopsgen.formats import hostlist
from gitopsgen.model.observation import Finding
from gitopsgen.outputs.context import RenderContext
from gitopsgen.outputs.parts import Coverage, Gap, Part


def unplaced_gap(context: RenderContext) -> Gap:
    return Gap(context.topology.unplaced, "no source gives a place", "Check the sources and the overrides.")


def coverage_findings(output: str, parts: Sequence[Part], context: RenderContext) -> Iterator[Finding]:
    topology = context.topology
    usual = Coverage(topology.places, [unplaced_gap(context)])
    coverage = next((part for part in parts if isinstance(part, Coverage)), usual)
    gaps = [gap for gap in coverage.gaps if gap.nodes]
    # An elastic pool at zero may leave only nodes that the output was never meant for.
    if gaps and not coverage.placed and not context.cluster.spec.inventory.elastic.declared:
        where = context.cluster.where("outputs", output)
        causes = (f"{hostlist.brief(gap.nodes)}: {gap.cause}. {gap.remedy}" for gap in gaps)
        raise InputError(*(f"{where}: {output} would place no node. {cause}" for cause in causes))
    for gap in gaps:
        # The plan already lists the nodes that have no place at all, once for all outputs.
        if nodes := tuple(node for node in gap.nodes if node in topology.places):
            yield Finding(coverage.kind, f"{output}: {gap.cause}", nodes)
