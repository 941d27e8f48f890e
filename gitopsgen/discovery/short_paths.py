"""Paths that a cloud gives only in part."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import dropwhile, pairwise

from gitopsgen.discovery.answers import Answer, SeenPlace


def without_empty_top(path: Sequence[str]) -> tuple[str, ...]:
    return tuple(dropwhile(lambda name: not name, reversed(path)))[::-1]


def completed(places: Mapping[str, SeenPlace]) -> dict[str, SeenPlace]:
    """A path with a gap, or with no top, goes on as its neighbours' do. Otherwise one switch would be two groups."""
    above = defaultdict[tuple[int, str], set[str]](set)
    for path in {seen.path for seen in places.values()}:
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

    return {host: replace(seen, path=whole(seen.path)) for host, seen in places.items()}


def aligned_at_root(answer: Answer) -> Answer:
    """For paths that all reach the root, so that a shorter one lacks the closest tiers."""
    depth = max((len(seen.path) for seen in answer.places.values()), default=0)
    places = {
        host: replace(seen, path=("",) * (depth - len(seen.path)) + seen.path if any(seen.path) else ())
        for host, seen in answer.places.items()
    }
    return replace(answer, places=places, optional_tiers=depth)


def without_unused_tiers(places: dict[str, SeenPlace], optional: int) -> dict[str, SeenPlace]:
    """A reply may cover a whole account, and another cluster's deeper host must not change this one's depth."""
    unused = 0
    while unused < optional and not any(any(seen.path[: unused + 1]) for seen in places.values()):
        unused += 1
    return {node: replace(seen, path=seen.path[unused:]) for node, seen in places.items()} if unused else places
