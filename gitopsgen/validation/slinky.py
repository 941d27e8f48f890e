"""Checks what is rendered for Slinky, as the chart and the operator read it, and with free values merged."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from gitopsgen.errors import InputError, suggestion
from gitopsgen.formats import slinky_values as chart
from gitopsgen.formats import slurm_topology
from gitopsgen.formats.merge import deep_merge
from gitopsgen.formats.slurm_topology import SlurmTopology
from gitopsgen.formats.yaml import strict
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.outputs.slinky import SlinkyOutput
from gitopsgen.validation.schemas import fits, schema_problems
from gitopsgen.validation.slurm import slurm_problems
from gitopsgen.validation.taints import toleration_problems

MAX_CONFIG_BYTES = 1024**2
_COMPONENT = re.compile(r"argocd/stack-(.+)\.yaml")
_RESERVED_FILES = ("slurm.conf", "slurmdbd.conf")
_CHECKED_APART = ("topologyplugin", "maxnodecount")
_MAP_IGNORED = " The chart ignores controller.extraConfMap once controller.extraConf is set; use only the map."


def slinky_problems(cluster: Cluster, files: Mapping[str, str]) -> Iterator[str]:
    options, rendered = cluster.spec.outputs.slinky, cluster.paths.rendered
    if options is None:
        return
    specs = {
        f"{rendered}/{path}:{line}": str(spec)
        for path, line, node in _objects(files, "manifests/nodeLabels/", chart.SPEC_ANNOTATION)
        if (spec := chart.at(node, "metadata", "annotations", chart.SPEC_ANNOTATION)) is not None
    }
    try:
        for path, _, config_map in _objects(files, "manifests/slinky/", "ConfigMap"):
            if fits("config-map", config_map):
                found = _topologies(config_map["data"], f"{rendered}/{path}", options)
                yield from _spec_problems(specs, found)
        if chart.VALUES_FILE in files:
            for name, values in _as_helm_reads(cluster, files):
                yield from _values_problems(values, name, options, specs)
    except InputError as error:
        yield from error.problems


def slinky_findings(cluster: Cluster) -> Iterator[Finding]:
    """What Slurm loads, and then does not act on."""
    options = cluster.spec.outputs.slinky
    if options and not options.dynamic and any(wanted.options.kind != "flat" for wanted in options.wanted):
        yield Finding(
            "static-topology",
            "slinky: Slurm applies a static topology only at start or reconfigure, so a slurmd pod that registers "
            'later has no place and its jobs may pend; set "useDynamicNodes: true"',
        )


def _objects(files: Mapping[str, str], folder: str, word: str) -> Iterator[tuple[str, int, Any]]:
    for path, text in files.items():
        if path.startswith(folder) and word in text:
            # The check of every object has already reported a file that does not parse.
            with suppress(InputError):
                yield from ((path, line, document) for line, document in strict.load_all(text, path))


def _topologies(data: Mapping[str, str | None], name: str, options: SlinkyOutput) -> list[SlurmTopology]:
    """Those in a ConfigMap's data, once it has passed."""
    files = {key: text for key, text in data.items() if text is not None}
    if sum(len(text.encode()) for text in files.values()) > MAX_CONFIG_BYTES:
        raise InputError(
            f"{name}:1: a ConfigMap holds at most {MAX_CONFIG_BYTES:,} bytes. With useDynamicNodes, the topology "
            "file needs no node names."
        )
    problems = [f"{name}:1: Slinky keeps {key} for itself, and refuses it" for key in _RESERVED_FILES if key in files]
    present = [key for key in chart.TOPOLOGY_FILES if key in files]
    if len(present) > 1:
        problems.append(f"{name}:1: with a topology.yaml there, Slurm ignores the topology.conf")
    if not present and options.writes_file:
        problems.append(f"{name}:1: the topology file is missing")
    for key in present:
        problems += slurm_problems(files[key], f"{name}#{key}", options)
    if problems:
        raise InputError(*problems)
    return [topology for key in present for topology in slurm_topology.parse(files[key], f"{name}#{key}")]


def _spec_problems(specs: Mapping[str, str], found: list[SlurmTopology]) -> Iterator[str]:
    if not found:
        return
    units = {topology.name: {unit.name: unit for unit in topology.units} for topology in found}
    kinds = {topology.name: topology.kind for topology in found}
    for where, spec in specs.items():
        for part in spec.split(","):
            name, *path = part.split(":")
            if not path or path[0] not in units.get(name, ()):
                yield f'{where}: the Node\'s "{part}" names a topology, block or root that the topology file lacks'
            elif not all(path) or (kinds[name] == "block" and len(path) > 1):
                yield f'{where}: the Node\'s "{part}" is neither one block nor a path of switches'
            elif path[-1] in units[name] and units[name][path[-1]].children:
                yield f'{where}: the Node\'s "{part}" ends at a switch that is not a leaf'


def _as_helm_reads(cluster: Cluster, files: Mapping[str, str]) -> Iterator[tuple[str, Any]]:
    """The values, by what messages call them. A stack's Application gives Helm its own file first."""
    name = f"{cluster.paths.rendered}/{chart.VALUES_FILE}"
    ours = _only_document(files[chart.VALUES_FILE], name)
    readers = [found[1] for path in files if (found := _COMPONENT.fullmatch(path)) and name in files[path]]
    if not readers or not isinstance(ours, dict):
        yield name, ours
        return
    for reader in readers:
        path = f"stack/{reader}/values.yaml"
        earlier = _only_document(files.get(path, "{}"), f"{cluster.paths.rendered}/{path}")
        choice = cluster.spec.stack and cluster.spec.stack.components.get(reader)
        if lost := next(_overridden(choice.values if choice else {}, ours), None):
            raise InputError(
                f"{cluster.where('stack', 'components', reader, 'values', *lost)}: Helm reads {chart.VALUES_FILE} "
                f"later, and that sets {'.'.join(lost)} too. Move this value to outputs.slinky."
            )
        yield name, deep_merge(earlier if isinstance(earlier, dict) else {}, ours, pass_nulls=True)


def _only_document(text: str, name: str) -> Any:
    documents = [document for _, document in strict.load_all(text, name)]
    return documents[0] if len(documents) == 1 else documents


def _overridden(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> Iterator[tuple[str, ...]]:
    for key in (key for key in earlier if key in later and earlier[key] != later[key]):
        if isinstance(earlier[key], Mapping) and isinstance(later[key], Mapping):
            yield from ((key, *inner) for inner in _overridden(earlier[key], later[key]))
        else:
            yield (key,)


def _values_problems(values: Any, name: str, options: SlinkyOutput, specs: Mapping[str, str]) -> Iterator[str]:
    if problems := schema_problems("slinky-values", values):
        raise InputError(*(f"{name}:1: {problem}" for problem in problems))
    found = _topologies(chart.section(values, "configFiles"), name, options)
    listed = {node for topology in found for unit in topology.units for node in unit.nodes}
    problems = [
        *_text_problems(values),
        *_toleration_problems(values),
        *(_controller_problems(values, found) if found else ()),
        *_capacity_problems(values, max(len(listed), len(specs))),
        *_node_set_problems(values, options),
        *_partition_problems(values, found),
    ]
    yield from (f"{name}:1: {problem}" for problem in problems)
    yield from _spec_problems(specs, found)


def _text_problems(values: Any) -> Iterator[str]:
    for location, settings in chart.conf_maps(values):
        own_line = location[0] in ("controller", "accounting")
        raw = location[-1].removesuffix("Map")
        effective = {*chart.settings(chart.at(values, *location[:-1]), raw), *_CHECKED_APART}
        seen: dict[str, str] = {}
        for key, value in settings.items():
            where = ".".join((*location, key))
            if value and key.lower() not in effective:
                yield f"{where}: the chart ignores it once {raw} is set; use only the map"
            if seen.setdefault(key.lower(), key) != key:
                yield f"{where}: to Slurm this is {seen[key.lower()]} again; keep one"
            for item in value if isinstance(value, list) else filter(None, [value]):
                if not item.strip():
                    yield f"{where}: Slurm takes what follows an empty setting as its value; leave the key out"
                elif problem := chart.setting_problem(item, own_line=own_line):
                    yield f"{where}: {problem}"


def _toleration_problems(values: Mapping[str, Any], above: str = "") -> Iterator[str]:
    """The chart copies each `podSpec` into a pod as it is."""
    for key, value in values.items():
        if key == "podSpec":
            tolerations = chart.at(value, "tolerations") or []
            where = f"{above}podSpec.tolerations"
            if not isinstance(tolerations, list):
                yield f"{where}: it must be a list"
            else:
                yield from (f"{where}: {problem}" for item in tolerations for problem in toleration_problems(item))
        elif isinstance(value, Mapping):
            yield from _toleration_problems(value, f"{above}{key}.")


def _controller_problems(values: Any, found: list[SlurmTopology]) -> Iterator[str]:
    controller, files = chart.section(values, "controller"), chart.section(values, "configFiles")
    if controller.get("external"):
        yield "an external controller gets no configFiles; give it the file of the output `slurm` instead"
    plugin = f"topology/{found[0].kind}"
    if files.get("topology.conf") and chart.settings(controller, "extraConf").get("topologyplugin") != plugin:
        hint = _MAP_IGNORED if controller.get("extraConf") else ""
        yield f"Slurm reads this topology.conf only with TopologyPlugin={plugin}, which slurm.conf would lack.{hint}"
    digest = chart.content_hash(files.get("topology.yaml") or files["topology.conf"])
    restarts = chart.at(controller, "metadata", "annotations", chart.HASH_ANNOTATION) == digest
    if not controller.get("inplaceReconfigure") and not restarts:
        yield (
            "Slurm would never load a changed topology: that takes controller.inplaceReconfigure, or the file's hash "
            "on the pod, which `reconfigure: restart` puts there"
        )


def _capacity_problems(values: Any, machines: int) -> Iterator[str]:
    needed = chart.slurm_node_count(values, machines)
    most = chart.settings(values.get("controller"), "extraConf").get("maxnodecount", str(chart.OPERATOR_MAX_NODES))
    if not re.fullmatch(r"[0-9]{1,9}", most) or int(most) < needed:
        hint = _MAP_IGNORED if chart.at(values, "controller", "extraConf") else ""
        yield f"MaxNodeCount={most} does not fit the {needed:,} nodes.{hint}"


def _node_set_problems(values: Any, options: SlinkyOutput) -> Iterator[str]:
    for name, node_set in chart.node_sets(values).items():
        settings = chart.settings(node_set, "extraConf")
        raw = node_set.get("extraConf")
        if raw and not all(re.fullmatch(r"\w+=\S+", word) for word in raw.split(" ")):
            yield f"NodeSet {name}: extraConf must be Key=Value words with one space between, and no empty value"
        if options.dynamic and "topology" in settings:
            yield f"NodeSet {name}: its Topology= would replace every Node's annotation; set it on the partition"


def _partition_problems(values: Any, found: list[SlurmTopology]) -> Iterator[str]:
    sets, names = chart.node_sets(values), [topology.name for topology in found]
    partitions = list(chart.section(values, "partitions").items())
    for name, partition in partitions:
        for member in chart.at(partition, "nodesets") or ():
            if partition.get("enabled") and member != "ALL" and member not in sets:
                yield f'partition {name}: there is no NodeSet "{member}"{suggestion(member, sets)}'
    for name, partition in [*partitions, *((name, item.get("partition")) for name, item in sets.items())]:
        settings = chart.settings(partition, "config") if chart.at(partition, "enabled") else {}
        if empty := [key for key, value in settings.items() if not value]:
            yield f"partition {name}: Slurm takes what follows the empty {empty[0]}= as its value; leave the key out"
        elif found and (topology := settings.get("topology")) and topology not in names:
            yield f'partition {name}: Slurm dies on the unknown topology "{topology}"{suggestion(topology, names)}'
