"""What `capacity` prints."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gitopsgen.formats import hostlist
from gitopsgen.formats.text import counted
from gitopsgen.model.topology import Topology
from gitopsgen.plan.capacity import CapacityChange, Level, ShortGroup, capacity_changes, levels, short_groups
from gitopsgen.plan.capacity_wording import capacity_json, capacity_sentences, group_noun

_MAX_NAMES = 20


@dataclass(frozen=True)
class Capacity:
    cluster: str
    topology: Topology
    sizes: list[int]
    without: tuple[str, ...] = ()
    gpus_per_node: int | None = None
    gpus_are_the_twins: bool = False

    @cached_property
    def levels(self) -> list[Level]:
        return levels(self.topology, self.without)

    @property
    def losses(self) -> tuple[CapacityChange, ...]:
        return capacity_changes(levels(self.topology), self.levels, self.sizes)

    @property
    def short(self) -> list[ShortGroup]:
        return short_groups(self.topology, self.levels, self.sizes)

    @property
    def nodes(self) -> int:
        return len(self.topology.places.keys() - set(self.without))


def as_json(capacity: Capacity) -> dict[str, Any]:
    return {
        "cluster": capacity.cluster,
        "nodes": capacity.nodes,
        "gpusPerNode": capacity.gpus_per_node,
        "levels": [
            {
                "level": level.name,
                "largestJob": level.largest_job,
                "jobs": {str(size): level.jobs(size) for size in capacity.sizes},
            }
            for level in capacity.levels
        ],
        "short": [
            {
                "level": item.level,
                "name": item.name,
                "nodes": item.members,
                "jobNodes": item.job_nodes,
                "missing": item.missing,
            }
            for item in capacity.short
        ],
        "without": capacity.without,
        "losses": capacity_json(capacity.losses),
    }


def as_text(capacity: Capacity) -> str:
    without = f", without {hostlist.brief(capacity.without)}" if capacity.without else ""
    paragraphs = [[f"{capacity.cluster}: {_size(capacity, capacity.nodes)}{without}"]]
    paragraphs.append(_table(capacity) if capacity.levels else ["No node has a place, so there is nothing to count."])
    if capacity.without:
        losses = capacity_sentences(capacity.losses, len(capacity.sizes), verb="would be")
        paragraphs.append(losses or ["Taking those nodes out changes no count."])
    paragraphs.append(_short_lines(capacity))
    if unplaced := capacity.topology.unplaced:
        paragraphs.append([f"Not counted, for lack of a place: {hostlist.brief(unplaced)}"])
    if capacity.gpus_are_the_twins:
        paragraphs.append(['GPUs are counted from the KWOK profile. If the real nodes differ, set "gpusPerNode".'])
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _size(capacity: Capacity, nodes: int) -> str:
    gpus = f" ({counted(nodes * capacity.gpus_per_node, 'GPU')})" if capacity.gpus_per_node else ""
    return counted(nodes, "node") + gpus


def _table(capacity: Capacity) -> list[str]:
    found = capacity.levels
    rows = [["Jobs that fit in one", *(group_noun(level.name) for level in found)]]
    rows += [[_size(capacity, size), *(f"{level.jobs(size):,}" for level in found)] for size in capacity.sizes]
    rows.append(["Largest job, in nodes", *(f"{level.largest_job:,}" for level in found)])
    if gpus := capacity.gpus_per_node:
        rows.append(["Largest job, in GPUs", *(f"{level.largest_job * gpus:,}" for level in found)])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([title.ljust(first), *map(str.rjust, cells, widths)]) for title, *cells in rows]


def _short_lines(capacity: Capacity) -> list[str]:
    alike = defaultdict(list)
    for item in sorted(capacity.short, key=lambda item: (item.level, -item.job_nodes, item.missing)):
        alike[item.level, item.job_nodes, item.missing].append(item.name)
    lines = []
    for (level, size, missing), names in alike.items():
        more = f" and {len(names) - _MAX_NAMES:,} more; see --format json" if names[_MAX_NAMES:] else ""
        groups = f"{group_noun(level)}{'s' if names[1:] else ''} {', '.join(names[:_MAX_NAMES])}{more}"
        lines.append(f"{counted(missing, 'node')} short of a job of {size:,}: {groups}")
    return lines
