"""Gives each seen group the name that the lock has for its members, or else a new one from the source."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from gitopsgen.formats.names import digest, group_name, natural

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Candidate:
    """A group as a source shows it."""

    proposal: str
    parent: str
    """The parent's proposal, which tells namesakes apart."""
    members: list[str]
    """Without elastic nodes, whose turnover says nothing about which group this is."""
    tier: int = 0
    source: int = 0


def kept_names(
    seen: Mapping[Key, Candidate], previous: Mapping[str, str], known: Collection[str], staying: Collection[str]
) -> dict[Key, str]:
    """Matches one tier with the lock.

    `previous` has each node's old group, `known` the names that may be kept, and `staying` those held or pinned.
    """
    sizes = Counter(previous.values())
    offers = []
    for key, candidate in seen.items():
        overlaps = Counter(previous[node] for node in candidate.members if node in previous)
        own_name = group_name(candidate.proposal)
        # A group of elastic nodes is named afresh each run, so that its name follows from the source's ids alone.
        if not candidate.members and own_name not in staying:
            continue
        for name in {*overlaps, own_name}.intersection(known):
            # One stray from an unseen rack must not bring that rack's name, and its held nodes, to a new rack.
            is_most = overlaps[name] > 0 and overlaps[name] * 2 >= min(sizes[name], len(candidate.members))
            if is_most or name == own_name:
                # Nor to a known rack whose own hosts are all off: there the source's name is the better evidence.
                is_stray = name != own_name and own_name in known and overlaps[name] * 2 < sizes[name]
                likeness = (name != own_name, name != candidate.proposal)
                rank = (is_stray, not is_most, -overlaps[name], likeness, natural(name), _order(candidate))
                offers.append((rank, key, name))

    names: dict[Key, str] = {}
    given = set()
    for _, key, name in sorted(offers, key=lambda offer: offer[0]):
        if key not in names and name not in given:
            names[key] = name
            given.add(name)
    return names


class NameAllocator:
    """Hands out names that are valid, unique, and no host's."""

    def __init__(self, taken: Iterable[str], hosts: Iterable[str]) -> None:
        self.taken = set(taken)
        self._hosts = {host.lower() for host in hosts}

    def claim(self, *preferred: str) -> str:
        names = [*map(group_name, preferred)]
        while True:
            for name in names:
                if name not in self.taken and name.lower() not in self._hosts:
                    self.taken.add(name)
                    return name
            names = [group_name(f"{preferred[0]}-{digest(names[-1])}")]

    def name_all(self, seen: Mapping[Key, Candidate], kept: Mapping[Key, str], suffix: str = "") -> dict[Key, str]:
        """`kept`, and a new name for every other group."""
        names = dict(kept)
        namesakes = Counter((c.source, c.tier, c.proposal) for c in seen.values())
        # A name that is valid as it stands goes before one that was adapted into the same.
        new = sorted(seen.keys() - kept.keys(), key=lambda key: _order(seen[key]))
        for key in sorted(new, key=lambda key: group_name(seen[key].proposal) != seen[key].proposal):
            candidate = seen[key]
            choice = candidate.proposal
            if candidate.parent and namesakes[candidate.source, candidate.tier, choice] > 1:
                choice = f"{candidate.parent}-{choice}"
            names[key] = self.claim(choice, f"{choice}-{suffix or f't{candidate.tier}'}")
        return names


def _order(candidate: Candidate) -> tuple[object, ...]:
    return candidate.source, candidate.tier, candidate.proposal, candidate.parent, min(candidate.members, default="")
