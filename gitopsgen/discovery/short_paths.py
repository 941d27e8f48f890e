"""Paths that a cloud gives only in part."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import dropwhile, pairwise

from gitopsgen.discovery.answers import Answer, Sighting


def without_empty_top(path: Sequence[str]) -> tuple[str, ...]:
    return tuple(dropwhile(lambda name: not name, reversed(path)))[::-1]


def completed(sightings: Mapping[str, Sighting]) -> dict[str, Sighting]:
    """A path with a gap, or with no top, goes on as its neighbours' do. Otherwise one switch would be two groups."""
    above = defaultdict[tuple[int, str], set[str]](set)
    for path in {sighting.path for sighting in sightings.values()}:
        for tier, (child, parent) in enumerate(pairwise(path)):
            if child and parent:
                above[tier, child].add(parent)

    @cache
    def whole(path: tuple[str, ...]) -> tuple[str, ...]:
        groups = [*path]
        for tier, name in enumerate(groups):
            if len(parents := above[tier, name]) == 1 and not any(groups[tier + 1 : tier + 2]):
                groups[tier + 1 : tier + 2] = parents
        return without_empty_top(groups)

    return {host: replace(sighting, path=whole(sighting.path)) for host, sighting in sightings.items()}


def aligned_at_root(answer: Answer) -> Answer:
    """For paths that all reach the root, so that a shorter one lacks the closest tiers."""
    depth = max((len(sighting.path) for sighting in answer.sightings.values()), default=0)
    sightings = {
        host: replace(seen, path=("",) * (depth - len(seen.path)) + seen.path if any(seen.path) else ())
        for host, seen in answer.sightings.items()
    }
    return replace(answer, sightings=sightings, optional_tiers=depth)


def without_unused_tiers(sightings: dict[str, Sighting], optional: int) -> dict[str, Sighting]:
    """A reply may cover a whole account, and another cluster's deeper host must not change this one's depth."""
    unused = 0
    while unused < optional and not any(any(seen.path[: unused + 1]) for seen in sightings.values()):
        unused += 1
    return {node: replace(seen, path=seen.path[unused:]) for node, seen in sightings.items()} if unused else sightings
