"""Output `kai`: KAI Scheduler's Topology."""

from collections.abc import Iterator

from gitopsgen.model.spec.outputs.kai import KaiOutput
from gitopsgen.model.spec.outputs.labels import HOSTNAME_LABEL
from gitopsgen.outputs.context import Scene
from gitopsgen.outputs.levels import coverage, levels, versioned
from gitopsgen.outputs.parts import Manifest, Part


def render(options: KaiOutput, scene: Scene) -> Iterator[Part]:
    yield Manifest("kai", 0)
    keys = levels("kai", options, scene)
    yield coverage(keys, scene)
    if keys:
        name = versioned(options.name or scene.cluster.name, keys)
        text = scene.templates.document("kai/topology.yaml.j2", name=name, levels=[*keys, HOSTNAME_LABEL])
        yield Manifest("kai", 0, f"topology-{name}", text)
