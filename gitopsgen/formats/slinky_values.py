"""How Slinky's `slurm` chart 1.2 and its operator read values. Rendering and validation must agree on it."""

import re
from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any, Literal

from gitopsgen.formats.merge import deep_merge

VALUES_FILE = "slinky/values.yaml"
TOPOLOGY_FILES = ("topology.yaml", "topology.conf")
"""In Slurm's order: with the first there, it never reads the second."""
SPEC_ANNOTATION = "topology.slinky.slurm.net/spec"
HASH_ANNOTATION = "gitopsgen/topology-hash"
OPERATOR_MAX_NODES = 1024

Naming = Literal["short host name", "host name", "pinned ordinal", "moving ordinal"]

_SETTING = re.compile(r"(\w+)[ \t]*=(\S*)")


def at(values: Any, *location: str) -> Any:
    """None where the way ends."""
    for key in location:
        values = values.get(key) if isinstance(values, Mapping) else None
    return values


def section(values: Any, *location: str) -> dict[str, Any]:
    found = at(values, *location)
    return found if isinstance(found, dict) else {}


def node_sets(values: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The enabled ones, each over `nodesetDefaults`."""
    defaults = section(values, "nodesetDefaults")
    merged = {name: deep_merge(defaults, section(values, "nodesets", name)) for name in section(values, "nodesets")}
    return {name: node_set for name, node_set in merged.items() if node_set.get("enabled", True)}


def naming(node_set: Mapping[str, Any]) -> Naming:
    """What Slurm calls the pods of a NodeSet."""
    if node_set.get("scalingMode") == "DaemonSet":
        return "short host name"
    if at(node_set, "podSpec", "hostNetwork"):
        return "host name"
    return "pinned ordinal" if node_set.get("pinToNode") else "moving ordinal"


def slurm_node_count(values: Mapping[str, Any], machines: int) -> int:
    """The most nodes that can register with Slurm."""
    sets = node_sets(values).values()
    replicas = [item.get("replicas", 1) for item in sets if item.get("scalingMode") != "DaemonSet"]
    counted = sum(count for count in replicas if isinstance(count, int))
    return counted + machines if len(replicas) < len(sets) else max(counted, machines)


def conf_maps(values: Mapping[str, Any]) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    """Each map that the chart turns into Slurm's Key=Value, with its location."""
    places: list[tuple[str, ...]] = [("controller", "extraConfMap"), ("accounting", "extraConfMap")]
    places += [("partitions", name, "configMap") for name in section(values, "partitions")]
    for owner in [("nodesetDefaults",), *(("nodesets", name) for name in section(values, "nodesets"))]:
        places += [(*owner, "extraConfMap"), (*owner, "partition", "configMap")]
    return ((place, section(values, *place)) for place in places if section(values, *place))


def settings(owner: Any, key: str) -> dict[str, str]:
    """What reaches Slurm from `key` or, only without that, from `keyMap`. Slurm ignores the case of a name."""
    if raw := at(owner, key):
        return {name.lower(): value for name, value in _SETTING.findall(re.sub(r"#.*", "", str(raw)))}
    return {
        name.lower(): ",".join(map(str, value)) if isinstance(value, list) else str(value)
        for name, value in section(owner, f"{key}Map").items()
        if value
    }


def setting_problem(text: str, *, own_line: bool) -> str | None:
    """The chart splits at ";" and pastes without quotes, and the operator hands slurmd's settings to a shell."""
    if found := re.search(r"[;#]|\\\Z" if own_line else r"""[;#\s'"\\]|:\Z""", text):
        return f'"{text[:80]}" cannot reach Slurm as written, because of the {found[0]!r} in it'
    return None if text.isprintable() else "a setting is one line of text"


def content_hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]
