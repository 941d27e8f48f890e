"""A topology as a Mermaid diagram. It draws groups, not nodes, and stays within what GitHub renders.

It is not in plan/ because the rendered README shows it too, and stages do not import each other.
"""

from dataclasses import dataclass

from gitopsgen.formats.text import counted
from gitopsgen.model.topology import Topology

MAX_BOXES = 200


@dataclass(frozen=True)
class Diagram:
    mermaid: str
    left_out: int
    """How many groups are not drawn."""
    arrows_left_out: int = 0


def tree_diagram(topology: Topology) -> Diagram:
    """Whole tiers from the top down, as many as fit. A cluster with no fabric shows its domains."""
    everything = list(topology.groups.values() or topology.domains.values())
    sizes = topology.tier_sizes or (len(everything),)
    lowest = next((tier for tier in range(len(sizes)) if sum(sizes[tier:]) <= MAX_BOXES), len(sizes) - 1)
    groups = sorted((group for group in everything if group.tier >= lowest), key=lambda group: -group.tier)[:MAX_BOXES]
    lines = ["flowchart LR"]
    for group in groups:
        # Group names are label values, so none can end the quoted text.
        box = f'{box_id(group.name)}["{group.name}<br>{counted(len(group.nodes), "node")}"]'
        lines.append(f"  {box_id(group.parent)} --- {box}" if group.parent else f"  {box}")
    return Diagram("\n".join(lines), len(everything) - len(groups))


def box_id(name: str) -> str:
    """From the name and not the position, so that a new rack is one new line."""
    return "g_" + name.replace("_", "_u").replace("-", "__").replace(".", "_d")
