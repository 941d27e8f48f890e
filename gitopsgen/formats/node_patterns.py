"""Picks nodes by hostlists and shell patterns, such as `gpu-[01-18],login-*` or `r[1-2]n*`."""

import fnmatch
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from gitopsgen.formats import hostlist
from gitopsgen.formats.hostlist import HostlistError
from gitopsgen.formats.names import natural

# Each is tried on every node, and `r[1-100]n*` counts as a hundred.
MAX_PATTERNS = 2_000

_WILDCARD = re.compile(r"[*?]")
_PATTERN = re.compile(r"(?:[A-Za-z0-9._*?-]|\[[^\]]*\])+")
# Brackets with numbers are always a hostlist's: as a shell's, r[10-12]* would match r1 and r2.
_SHELL_SET = re.compile(r"\[((?:![A-Za-z0-9]|[A-Za-z])[A-Za-z0-9-]*)\]")
_HIDDEN_SET = str.maketrans("<>", "[]")


class Picked(NamedTuple):
    nodes: tuple[str, ...]
    """Every name that is spelled out, known or not, and then the known nodes that a pattern matches."""
    unmatched: tuple[str, ...]
    """The patterns that match no known node. The caller reports them."""


@dataclass(frozen=True)
class NodeSelection:
    """The names that hostlists spell out, and the patterns, which mean nothing until the nodes are known."""

    names: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()

    @classmethod
    def parse(cls, texts: Iterable[str]) -> "NodeSelection":
        """Raises HostlistError."""
        names: list[str] = []
        patterns: dict[str, None] = {}
        room = MAX_PATTERNS
        for text in texts:
            plain, found = split_patterns(text)
            names += hostlist.expand(plain, hostlist.MAX_HOSTS - len(names))
            for pattern in found:
                patterns[pattern] = None
                room -= len(_shell_patterns(pattern))
                if room < 0:
                    raise _too_many(pattern)
        return cls(tuple(dict.fromkeys(names)), tuple(patterns))

    @classmethod
    def of(cls, entries: Collection[str]) -> "NodeSelection":
        """From names and patterns that `parse` has already checked and expanded, as a declaration has them."""
        return cls(tuple(filterfalse(_WILDCARD.search, entries)), tuple(filter(_WILDCARD.search, entries)))

    def __bool__(self) -> bool:
        return bool(self.names or self.patterns)

    def pick(self, known: Collection[str]) -> Picked:
        found = {pattern: [*filter(_compiled(pattern).match, known)] for pattern in self.patterns}
        matched = sorted({node for nodes in found.values() for node in nodes}, key=natural)
        unmatched = tuple(pattern for pattern, nodes in found.items() if not nodes)
        return Picked(tuple(dict.fromkeys([*self.names, *matched])), unmatched)


def pick_nodes(texts: Iterable[str], known: Collection[str]) -> Picked:
    """Raises HostlistError. Like a hostlist, a pattern must have the whole name, in the right case."""
    return NodeSelection.parse(texts).pick(known)


def split_patterns(text: str) -> tuple[str, list[str]]:
    """The hostlist that remains without the items that have `*` or `?`, and those items."""
    if not _WILDCARD.search(text):
        return text, []
    items = hostlist.split(text)
    return ",".join(item for item in items if not _WILDCARD.search(item)), [*filter(_WILDCARD.search, items)]


@lru_cache(maxsize=MAX_PATTERNS)
def _shell_patterns(pattern: str) -> tuple[str, ...]:
    if not _PATTERN.fullmatch(pattern) or ".*" in pattern[:2]:
        raise HostlistError(
            f'"{pattern[:60]}" is not a shell pattern for host names: use letters, digits, ".", "_" and "-", '
            'with "*" for any text and "?" for one character'
        )
    hidden = _SHELL_SET.sub(r"<\1>", pattern)
    if hostlist.count(hidden) > MAX_PATTERNS:
        raise _too_many(pattern)
    return tuple(item.translate(_HIDDEN_SET) for item in hostlist.expand(hidden))


@lru_cache(maxsize=MAX_PATTERNS)
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, _shell_patterns(pattern))))


def _too_many(pattern: str) -> HostlistError:
    return HostlistError(
        f'with "{pattern[:60]}" there are more patterns than the limit of {MAX_PATTERNS:,}, counting each number in '
        'brackets. Write "*" or "?" in place of a long range.'
    )
