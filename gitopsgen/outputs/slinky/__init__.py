"""Output `slinky`: Helm values or a ConfigMap with Slurm's topology file, and the annotations of dynamic nodes."""

from collections.abc import Iterator

from gitopsgen.errors import InputError
from gitopsgen.formats.slinky_values import SPEC_ANNOTATION, VALUES_FILE
from gitopsgen.formats.slurm_topology import SlurmTopology
from gitopsgen.model.spec.outputs.slinky import SlinkyOutput
from gitopsgen.outputs.context import RenderContext
from gitopsgen.outputs.parts import File, Manifest, NodePatch, Part
from gitopsgen.outputs.slinky.dynamic import node_specs, skeleton
from gitopsgen.outputs.slinky.names import under_slurm_names
from gitopsgen.outputs.slinky.values import chart_values, values_text, with_topology
from gitopsgen.outputs.slurm_files import coverage, topologies, topology_file

OUTPUT = "slinky"


def render(options: SlinkyOutput, context: RenderContext) -> Iterator[Part]:
    yield coverage(options, context)
    found = topologies(OUTPUT, options, context)
    if options.dynamic:
        yield from (NodePatch(node, annotations={SPEC_ANNOTATION: spec}) for node, spec in node_specs(found).items())
    values = chart_values(options)
    if options.lists_nodes:
        found = under_slurm_names(found, options, values, context)
    else:
        layouts = context.topology.lock.slurm
        found = [skeleton(topology, layouts.get(f"{OUTPUT}/{topology.name}")) for topology in found]
    files = dict([_file(found, options, context)]) if options.writes_file else {}

    if not options.topology_configmap_name:
        yield File(VALUES_FILE, values_text(with_topology(values, files, found[0].kind, options, context), context))
    elif files:
        text = context.templates.document(
            "slinky/config-map.yaml.j2", name=options.topology_configmap_name, namespace=options.namespace, files=files
        )
        yield Manifest(OUTPUT, 0, "topology", text)


def _file(found: list[SlurmTopology], options: SlinkyOutput, context: RenderContext) -> tuple[str, str]:
    if options.topology_config_path == "topology.yaml":
        return "topology.yaml", context.templates.render("slurm/topology.yaml.j2", topologies=found)
    name, text = topology_file(found, options, context)
    if options.topology_config_path not in (None, name):
        raise InputError(
            f"{context.cluster.where('outputs', OUTPUT, 'topologyConfigPath')}: a topology.conf holds one unnamed tree "
            f"or list of blocks, not {', '.join(f'{item.name} ({item.kind})' for item in found)}. Use topology.yaml."
        )
    return name, text
