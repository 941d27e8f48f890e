"""Which cloud instance each node is, for the inventories that have no provider ids."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from gitopsgen.discovery.context import Context, Inventory, Reply
from gitopsgen.discovery.join import NodeIndex
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats.names import natural
from gitopsgen.formats.text import check_lines
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.inventories import InstanceOptions

# Whatever is between the words parts them: pdsh's colon, a tab, a comma, quotes or a table's bars.
_WORD = re.compile(r"\w[\w.-]*")
# Every cloud's ids have a digit, and "None", "null" and a column's title have none.
_DIGIT = re.compile("[0-9]")

_Pair = tuple[str, str]
"""An instance's id, and its node."""


def with_instances(inventory: Inventory, options: InstanceOptions, context: Context) -> Inventory:
    if not options.instances and not options.instances_from:
        return inventory
    node_index, findings = NodeIndex(replace(inventory, instances={}), ()), list(inventory.findings)
    pairs = set(inventory.instances.items())
    pairs |= {(key.lower(), node) for key, name in options.instances.items() if (node := node_index.only(name))}
    for reply in context.replies(options.instances_from) if options.instances_from else ():
        pairs |= _pairs(reply, node_index, options.elastic.declared, findings)

    ids, nodes = Counter(key for key, _ in pairs), Counter(node for _, node in pairs)
    instances = {key: node for key, node in pairs if ids[key] == nodes[node] == 1}
    if unclear := nodes.keys() - instances.values():
        message = "a node has two instance ids, or shares one with another node, so none counts; bring them up to date"
        findings.append(Finding("ambiguous", message, tuple(sorted(unclear, key=natural))))
    return replace(inventory, instances=instances, findings=tuple(findings))


def _pairs(reply: Reply, node_index: NodeIndex, is_elastic: bool, findings: list[Finding]) -> set[_Pair]:
    """The word that the inventory knows is the node. A line with no such word is a title, or another cluster's."""
    pairs, faults, is_clean = set[_Pair](), dict[str, str](), not reply.warnings.strip()
    for where, words in _lines(reply):
        is_clean &= len(words) == 2
        nodes = {word: node for word in words if (node := node_index.only(word))}
        others = [word for word in words if word not in nodes]
        if len(words) == 2 and len(others) == 1 and _DIGIT.search(others[0]):
            pairs |= {(others[0].lower(), node) for node in nodes.values()}
        else:
            faults |= dict.fromkeys(nodes.values(), where)
    # A pool at zero has no instances. A command that reached no node must not look like that.
    if not pairs and not (is_elastic and is_clean and not faults):
        said = reply.warnings.strip().partition("\n")[0][:200]
        raise DiscoveryError(
            f"{reply.name}: no line has just a node of the inventory and its instance id, as in "
            f'"gpu-1: i-0a1b2c3d"{f" ({said})" if said else ""}. Check "instancesFrom".'
        )
    if lacking := sorted(faults.keys() - {node for _, node in pairs}, key=natural):
        message = f"{faults[lacking[0]]}: a line names a node, but not with just its instance id; collect it again"
        findings.append(Finding("incomplete", message, tuple(lacking)))
    return pairs


def _lines(reply: Reply) -> Iterator[tuple[str, list[str]]]:
    check_lines(reply.text, reply.name)
    for number, line in enumerate(reply.text.split("\n"), 1):
        if words := _WORD.findall(line.partition("#")[0]):
            yield f"{reply.name}:{number}", words
