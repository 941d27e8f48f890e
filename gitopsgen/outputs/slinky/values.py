"""The values for Slinky's `slurm` chart. Whatever the declaration leaves unsaid keeps the chart's default."""

from collections.abc import Mapping
from typing import Any

from gitopsgen.errors import InputError
from gitopsgen.formats import slinky_values as chart
from gitopsgen.formats.merge import deep_merge
from gitopsgen.formats.yaml.strict import quote
from gitopsgen.model.spec.options import Options
from gitopsgen.model.spec.outputs.slinky import SlinkyOutput
from gitopsgen.model.spec.outputs.slinky_chart import Controller, LoginSet, NodeSet, Partition, Pods, PodsWithVolumes
from gitopsgen.outputs.context import RenderContext
from gitopsgen.outputs.helm_values import helm_values

Values = dict[str, Any]


def chart_values(options: SlinkyOutput) -> Values:
    """All that follows from the declaration alone."""
    has_default = any(partition.default for partition in options.partitions.values())
    values: Values = {
        "namespaceOverride": options.namespace if "namespace" in options.model_fields_set else None,
        "controller": options.controller and _controller(options.controller),
        "nodesets": {name: _node_set(item) for name, item in options.node_sets.items()},
        "partitions": {name: _partition(name, item, has_default) for name, item in options.partitions.items()},
        "loginsets": {name: _login_set(item) for name, item in options.login_sets.items()},
    }
    if rest := options.rest_api:
        values["restapi"] = {"replicas": rest.replicas, **_pods(rest, "slurmrestd")}
    if accounting := options.accounting:
        values["accounting"] = {
            "enabled": True,
            "storageConfig": _dump(accounting.storage_config),
            "extraConfMap": _settings(accounting.config),
            **_pods(accounting, "slurmdbd"),
        }
    return deep_merge(_without_unset(values), options.values, pass_nulls=True)


def with_topology(
    values: Values, files: Mapping[str, str], kind: str, options: SlinkyOutput, context: RenderContext
) -> Values:
    """Ours go underneath, so that the declaration has the last word; validation refuses a word that undoes them."""
    needed = chart.slurm_node_count(values, len(context.topology.discovered) - len(context.topology.excluded))
    if options.max_node_count and options.max_node_count < needed:
        where = context.cluster.where("outputs", "slinky", "maxNodeCount")
        raise InputError(f"{where}: Slurm would turn away some of the {needed:,} nodes. Raise it, or remove it.")
    # A power of two, so that slurm.conf does not change with every rack.
    most = options.max_node_count or max(chart.OPERATOR_MAX_NODES, 1 << (needed - 1).bit_length())
    needs_plugin = "topology.yaml" not in files and not options.topologies and kind != "flat"
    conf = {"TopologyPlugin": f"topology/{kind}" if needs_plugin else None, "MaxNodeCount": str(most)}
    theirs = {key.lower() for key in chart.section(values, "controller", "extraConfMap")}
    controller: Values = {"extraConfMap": {key: value for key, value in conf.items() if key.lower() not in theirs}}
    if options.reconfigure == "inplace":
        controller["inplaceReconfigure"] = True
    elif text := "".join(files.values()) or _own_file(values):
        controller["metadata"] = {"annotations": {chart.HASH_ANNOTATION: chart.content_hash(text)}}
    return deep_merge(_without_unset({"configFiles": dict(files), "controller": controller}), values, pass_nulls=True)


def values_text(values: Values, context: RenderContext) -> str:
    for location, settings in list(chart.conf_maps(values)):
        # The chart drops a 0 or a false without a word, and prints a million as 1e+06.
        patch: Values = {key: _as_text(value) for key, value in settings.items() if value is not None}
        for key in reversed(location):
            patch = {key: patch}
        values = deep_merge(values, patch)
    if "extraObjects" in values:
        values = values | {"extraObjects": _escaped_for_tpl(values["extraObjects"])}
    return helm_values("slinky/values.yaml.j2", values, context)


def _own_file(values: Values) -> str:
    files = chart.section(values, "configFiles")
    return next((str(files[name]) for name in chart.TOPOLOGY_FILES if files.get(name)), "")


def _controller(controller: Controller) -> Values:
    persistence = _dump(controller.persistence)
    persistence["resources"] = {"requests": {"storage": persistence.pop("size", None)}}
    return {"extraConfMap": _settings(controller.config), "persistence": persistence, **_pods(controller, "slurmctld")}


def _node_set(item: NodeSet) -> Values:
    values = {
        "enabled": True,
        "scalingMode": item.scaling_mode or ("DaemonSet" if item.replicas is None else "StatefulSet"),
        "replicas": item.replicas,
        "pinToNode": item.pin_to_node,
        "extraConfMap": _settings(item.config),
        **_pods(item, "slurmd"),
    }
    # Without that policy a pod on the host's network cannot resolve the controller's Service.
    policy = "ClusterFirstWithHostNet" if item.host_network else None
    return deep_merge(values, {"podSpec": {"hostNetwork": item.host_network, "dnsPolicy": policy}})


def _partition(name: str, item: Partition, has_default: bool) -> Values:
    # The chart makes a partition named `all` the default, unless it is told otherwise.
    default = "YES" if item.default else "NO" if has_default and name == "all" else None
    settings = {"Default": default, "Topology": item.topology} | _settings(item.config)
    return {"enabled": True, "nodesets": list(item.node_sets), "configMap": settings}


def _login_set(item: LoginSet) -> Values:
    keys = "\n".join(item.root_ssh_authorized_keys) or None
    return {"enabled": True, "replicas": item.replicas, "rootSshAuthorizedKeys": keys, **_pods(item, "login")}


def _pods(pods: Pods, container: str) -> Values:
    values: Values = {
        container: {"image": pods.image and _image(pods.image), "resources": _dump(pods.resources)},
        "podSpec": {"nodeSelector": pods.node_selector, "tolerations": [_dump(item) for item in pods.tolerations]},
    }
    if isinstance(pods, PodsWithVolumes):
        values["podSpec"]["volumes"] = list(pods.volumes)
        values[container]["volumeMounts"] = list(pods.volume_mounts)
    if service := getattr(pods, "service", None):
        values["service"] = {
            "metadata": {"annotations": service.annotations},
            "spec": {"type": service.type},
            "port": service.port,
            "nodePort": service.node_port,
        }
    return values


def _image(reference: str) -> Values:
    """In parts, as the chart's default is: Helm warns of text that replaces a map."""
    name, _, digest = reference.partition("@")
    repository, _, tag = name.rpartition(":") if ":" in name.rpartition("/")[2] else (name, "", "")
    return {"repository": repository, "tag": tag or None, "digest": digest or None}


def _settings(config: Mapping[str, tuple[str, ...]]) -> Values:
    return {key: items[0] if len(items) == 1 else list(items) for key, items in config.items() if items}


def _dump(options: Options | None) -> Values:
    return options.model_dump(by_alias=True, exclude_none=True) if options else {}


def _without_unset(values: Values) -> Values:
    """Without what is unset. Lists stay whole, since `emptyDir: {}` in a volume means something."""
    inner = {key: _without_unset(value) if isinstance(value, dict) else value for key, value in values.items()}
    return {key: value for key, value in inner.items() if value not in (None, {}, [])}


def _as_text(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    return quote(value) if isinstance(value, int | float) else value


def _escaped_for_tpl(value: Any) -> Any:
    """The chart runs extraObjects as a Go template. Backquotes survive whichever way its toYaml writes the text."""
    if isinstance(value, dict):
        return {_escaped_for_tpl(key): _escaped_for_tpl(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_escaped_for_tpl(item) for item in value]
    return value.replace("{{", "{{`{{`}}") if isinstance(value, str) else value
