"""The CEL rules of Kueue's and KAI's CRDs, and what Volcano's scheduler asks of HyperNodes but its CRD does not."""

from collections.abc import Iterator, Mapping
from typing import Any

from gitopsgen.formats.names import is_label_key
from gitopsgen.model.spec.outputs.labels import HOSTNAME_LABEL

Located = Mapping[str, tuple[str, Any]]
"""Objects of one kind by name, each with its `file:line`."""


def topology_problems(topology: Any) -> Iterator[str]:
    keys = [level["nodeLabel"] for level in topology["spec"]["levels"]]
    yield from (f'"{key}" is not a valid label key' for key in keys if not is_label_key(key))
    if len(set(keys)) != len(keys):
        yield "a label key may stand at only one level"
    if HOSTNAME_LABEL in keys[:-1]:
        yield f"{HOSTNAME_LABEL} can only be the last level"


def flavor_reference_problems(flavors: Located, topologies: Located) -> Iterator[str]:
    for name, (where, flavor) in flavors.items():
        if (topology := flavor["spec"]["topologyName"]) not in topologies:
            yield f"{where}: ResourceFlavor {name}: there is no Topology {topology}, so Kueue would admit nothing"


def forest_problems(hyper_nodes: Located) -> Iterator[str]:
    parents: dict[str, str] = {}
    for name, (where, hyper_node) in hyper_nodes.items():
        start = f"{where}: HyperNode {name}:"
        for member in hyper_node["spec"]["members"]:
            selector = member["selector"]
            if "exactMatch" in selector:
                child = selector["exactMatch"]["name"]
            else:
                child = ",".join(map("=".join, sorted(selector["labelMatch"]["matchLabels"].items())))
            if (first := parents.setdefault(f"{member['type']}/{child}", name)) != name:
                yield f"{start} {child} is also a member of {first}, but may have only one parent"
            if member["type"] == "Node":
                continue
            if "labelMatch" in selector:
                yield f"{start} Volcano matches only Nodes by label; name a HyperNode with exactMatch"
            elif child not in hyper_nodes:
                yield f"{start} its member {child} is not defined"
            # Tiers that fall all the way down leave no room for a cycle.
            elif hyper_nodes[child][1]["spec"]["tier"] >= hyper_node["spec"]["tier"]:
                yield f"{start} its member {child} must have a lower tier"
