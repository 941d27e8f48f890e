"""Topograph's engines as outputs."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gitopsgen.commands.topograph.settings import ENGINE, Entry, Key, Settings
from gitopsgen.formats.slinky_values import TOPOLOGY_FILES

DOMAIN_SOURCE = "acceleratorDomainSourceLabel"


def _plugin(settings: Settings, section: Key) -> dict[str, Any]:
    options = settings.take_all(section, "plugin")
    if settings.get(*section, "plugin") == "topology/block":
        block_name = settings.take_all((*section, "blockName"), "nodeNameRegexp", "format")
        return options | settings.take_all(section, "blockSizes") | ({"blockName": block_name} if block_name else {})
    for name in ("blockSizes", "blockName"):
        settings.leave((*section, name), "it has no effect without `plugin: topology/block` beside it")
    return options


def _pods(settings: Settings, section: Key) -> dict[str, Any]:
    selector = settings.take_all((*section, "podSelector"), "matchLabels", "matchExpressions")
    return {"podSelector": selector} if selector else {}


def _topology(settings: Settings, name: str, has_pods: bool) -> dict[str, Any]:
    section = (*ENGINE, "topologies", name)
    options = _plugin(settings, section) | settings.take_all(section, "clusterDefault")
    members = settings.take_all(section, "nodes") or (_pods(settings, section) if has_pods else {})
    if members:
        for other in sorted({"podSelector", "partition"} - members.keys()):
            settings.leave((*section, other), f"{next(iter(members))} already gives the members")
    return options | (members or settings.take_all(section, "partition"))


def _slurm(settings: Settings, has_pods: bool = False) -> dict[str, Any]:
    topologies = {name: _topology(settings, name, has_pods) for name in settings.section(*ENGINE, "topologies")}
    defaults = [item["clusterDefault"].value for item in topologies.values() if "clusterDefault" in item]
    if len(topologies) > 1 and not any(defaults):
        todo = "one topology must be the default, and Topograph's settings name none; check that this is the one"
        topologies[min(topologies)]["clusterDefault"] = Entry(True, todo=todo)
    return _plugin(settings, ENGINE) | ({"topologies": topologies} if topologies else {})


def _slinky(settings: Settings) -> dict[str, Any]:
    options = _slurm(settings, has_pods=True) | _pods(settings, ENGINE)
    path = (*ENGINE, "topologyConfigPath")
    needs_yaml = "topologies" in options or settings.get(*ENGINE, "plugin") == "topology/flat"
    usable = ["topology.yaml"] if needs_yaml else sorted(TOPOLOGY_FILES)
    if settings.get(*path) in usable:
        options["topologyConfigPath"] = settings.take(*path)
    else:
        settings.leave(path, f"Slurm reads this topology only from {usable[0]}, so that is the ConfigMap's key")
    if str(settings.get(*ENGINE, "useDynamicNodes")).lower() == "true":
        return options | settings.take_all(ENGINE, "configUpdateMode")
    settings.leave((*ENGINE, "configUpdateMode"), "without useDynamicNodes only a whole file places the nodes")
    return options


def _nfd(settings: Settings) -> dict[str, Any]:
    namespace = settings.take("nfdNamespace")
    return {"namespace": namespace} if namespace else {}


class Engine(NamedTuple):
    output: str
    inventory: str
    same: tuple[str, ...] = ()
    """Parameters with the same name and meaning here."""
    others: Callable[[Settings], dict[str, Any]] = lambda _: {}
    trims: bool = True


ENGINES = {
    "k8s": Engine("nodeLabels", "kubernetes", ("fabricLabels", "acceleratorLabel", DOMAIN_SOURCE)),
    "nfd": Engine("nfd", "kubernetes", (DOMAIN_SOURCE,), _nfd),
    "slinky": Engine("slinky", "kubernetes", ("namespace", "topologyConfigmapName", "useDynamicNodes"), _slinky),
    "slurm": Engine("slurm", "slurm", (), _slurm),
    "graph": Engine("graph", "discovered", trims=False),
}
