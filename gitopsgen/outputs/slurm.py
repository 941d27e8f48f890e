"""Output `slurm`: the topology file, for Slurm outside Kubernetes."""

from collections.abc import Iterator

from gitopsgen.model.slurm_options import SlurmOutput
from gitopsgen.outputs.parts import File, Part
from gitopsgen.outputs.scene import Scene
from gitopsgen.outputs.slurm_files import coverage, topologies, topology_file


def render(options: SlurmOutput, scene: Scene) -> Iterator[Part]:
    yield coverage(options, scene)
    name, text = topology_file(topologies("slurm", options, scene), options, scene)
    yield File(f"slurm/{name}", text)
