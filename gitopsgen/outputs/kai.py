"""Output `kai`: KAI Scheduler's Topology."""

from collections.abc import Iterator

from gitopsgen.model.spec.outputs.kai import KaiOutput
from gitopsgen.model.spec.outputs.labels import HOSTNAME_LABEL
from gitopsgen.outputs.context import RenderContext
from gitopsgen.outputs.levels import coverage, hashed_name, levels
from gitopsgen.outputs.parts import Manifest, Part


def render(options: KaiOutput, context: RenderContext) -> Iterator[Part]:
    yield Manifest("kai", 0)
    keys = levels("kai", options, context)
    yield coverage(keys, context)
    if keys:
        name = hashed_name(options.name or context.cluster.name, keys)
        text = context.templates.document("kai/topology.yaml.j2", name=name, levels=[*keys, HOSTNAME_LABEL])
        yield Manifest("kai", 0, f"topology-{name}", text)
