"""Output `kwok`: the cluster's twin, as Nodes for KWOK to simulate."""

from collections.abc import Iterator

from gitopsgen.errors import InputError, suggestion
from gitopsgen.formats.names import node_object_name, object_name
from gitopsgen.formats.yaml import handwritten, located
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.spec.outputs.kwok import KwokOutput, Profile
from gitopsgen.model.spec.outputs.labels import HOSTNAME_LABEL
from gitopsgen.outputs.context import RenderContext
from gitopsgen.outputs.parts import File, Part, file_stem
from gitopsgen.outputs.templates import Templates

_PROFILES = "kwok/profiles"
_WARNING = (
    "# Never apply this file to the real cluster, or delete it from there: these Nodes have the real Nodes' names.\n"
)


def render(options: KwokOutput, context: RenderContext) -> Iterator[Part]:
    profile = profile_of(options, context.cluster, context.templates)
    capacity = {"cpu": profile.cpu, "memory": profile.memory, "ephemeral-storage": profile.storage}
    capacity |= {"pods": str(profile.pods)} | ({"nvidia.com/gpu": str(profile.gpus)} if profile.gpus else {})
    capacity |= profile.resources
    for file in dict.fromkeys(map(file_stem, context.topology.places.values())):
        yield File(f"kwok/{file}.yaml", _WARNING)
    for node, place in context.topology.places.items():
        name = object_name(node_object_name(node), 253)
        labels = {
            "type": "kwok",
            "kubernetes.io/os": "linux",
            "kubernetes.io/arch": profile.architecture,
            **profile.labels,
            **context.topology.lock.nodes[node].labels,
            HOSTNAME_LABEL: object_name(name),
            **{label.key: label.value for label in context.level_labels[node]},
        }
        text = context.templates.document("kwok/node.yaml.j2", node=name, labels=labels, capacity=capacity)
        yield File(f"kwok/{file_stem(place)}.yaml", text)


def profile_of(options: KwokOutput, cluster: Cluster, templates: Templates) -> Profile:
    if isinstance(options.profile, Profile):
        return options.profile
    name, profiles = options.profile, templates.data(_PROFILES)
    if name not in profiles:
        where = cluster.where("outputs", "kwok", "profile")
        raise InputError(f'{where}: there is no profile "{name}" in templates/{_PROFILES}/{suggestion(name, profiles)}')
    return located.parse(Profile, handwritten.load(profiles[name], f"templates/{_PROFILES}/{name}.yaml"))
