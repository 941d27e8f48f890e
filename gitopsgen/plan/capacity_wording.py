"""Changes of capacity as sentences and as JSON, for a plan and for `capacity --without`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from gitopsgen.formats.text import counted
from gitopsgen.plan.capacity import DOMAIN, CapacityChange, level_order


def capacity_sentences(
    changes: Sequence[CapacityChange], most: int, subject: str = "Jobs", verb: str = "now"
) -> list[str]:
    """One sentence for each size. Losses come first, and among them the closest level and then the largest job."""
    by_size = defaultdict(list)
    for change in sorted(changes, key=lambda item: (not item.falls, level_order(item.level), -item.job_nodes)):
        by_size[change.job_nodes].append(change)
    sentences = [
        f"{subject} of {counted(size, 'node')} that fit {_counts(found, verb)}." for size, found in by_size.items()
    ]
    if left_out := sentences[most:]:
        sentences[most - 1] += f" See `--format json` for {counted(len(left_out), 'more size')}."
    return sentences[:most]


def capacity_json(changes: Sequence[CapacityChange]) -> list[dict[str, Any]]:
    return [
        {"level": item.level, "jobNodes": item.job_nodes, "before": item.before, "after": item.after}
        for item in changes
    ]


def group_noun(*levels: str) -> str:
    """Such as `domain`, `tier-1 group`, or `domain or one group at tier 0, 1 or 2`."""
    tiers = [str(level_order(level)) for level in levels if level != DOMAIN]
    nouns = [DOMAIN] if DOMAIN in levels else []
    if len(tiers) > 1:
        nouns.append(f"group at tier {', '.join(tiers[:-1])} or {tiers[-1]}")
    elif tiers:
        nouns.append(f"tier-{tiers[0]} group")
    return " or one ".join(nouns)


def _counts(changes: list[CapacityChange], verb: str) -> str:
    # Levels with the same counts are said once.
    alike = defaultdict(list)
    for change in changes:
        alike[change.before, change.after].append(change.level)
    parts = (f"in one {group_noun(*names)}: {old:,}, {verb} {new:,}" for (old, new), names in alike.items())
    return "; ".join(parts)
