"""Disjoint sets. networkx has them too, but importing it takes 0.16 s, about as long as grouping 12,288 hosts."""

from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

Item = TypeVar("Item", bound=Hashable)


class DisjointSets(Generic[Item]):
    """Each item starts in a part of its own. Parts are known by number."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._parts = [[item] for item in dict.fromkeys(items)]
        self._numbers = {part[0]: number for number, part in enumerate(self._parts)}

    def __getitem__(self, item: Item) -> int:
        return self._numbers[item]

    def join(self, items: Iterable[Item]) -> None:
        numbers = set(map(self._numbers.__getitem__, items))
        # The largest part keeps its number, so an item moves only when its part at least doubles.
        largest = max(numbers, key=lambda number: len(self._parts[number]))
        for number in numbers - {largest}:
            self._numbers.update(dict.fromkeys(self._parts[number], largest))
            self._parts[largest] += self._parts[number]
            self._parts[number] = []
