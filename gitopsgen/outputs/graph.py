"""Output `graph`: the instances document of Topograph's graph engine."""

from collections.abc import Iterator

from gitopsgen.model.spec.outputs.graph import GraphOutput
from gitopsgen.model.spec.outputs.labels import SUB_DOMAIN_LABEL
from gitopsgen.outputs.context import RenderContext
from gitopsgen.outputs.parts import File, Part


def render(options: GraphOutput, context: RenderContext) -> Iterator[Part]:
    instances = []
    tiers = context.label_options.kept_tiers(context.topology.depth)
    for node, place in sorted(context.topology.places.items()):
        domains = {context.label_options.domain_key: place.domain, SUB_DOMAIN_LABEL: place.sub_domain}
        labels = context.topology.lock.nodes[node].labels | {key: name for key, name in domains.items() if name}
        layers = list(place.path[:tiers])
        instances.append({"id": node, "network_layers": layers, "labels": dict(sorted(labels.items()))})
    yield File("graph.json", context.templates.render("graph/graph.json.j2", instances=instances))
