"""Output `slurm`: the topology file, for Slurm outside Kubernetes."""

from collections.abc import Iterator

from gitopsgen.model.spec.outputs.slurm import SlurmOutput
from gitopsgen.outputs.context import RenderContext
from gitopsgen.outputs.parts import File, Part
from gitopsgen.outputs.slurm_files import coverage, topologies, topology_file


def render(options: SlurmOutput, context: RenderContext) -> Iterator[Part]:
    yield coverage(options, context)
    name, text = topology_file(topologies("slurm", options, context), options, context)
    yield File(f"slurm/{name}", text)
