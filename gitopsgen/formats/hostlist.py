"""Slurm hostlists, such as `gpu-[001-128],login`."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

MAX_HOSTS = 500_000
MAX_HOSTS_PER_FILE = 4 * MAX_HOSTS  # A file may list a node under each of its rails, or in several partitions.
_MAX_RANGE = 65_536  # Slurm refuses a longer range.
_MAX_DIGITS = 19  # Slurm's numbers have 64 bits.
_MAX_PATTERN = 253

_ITEM = re.compile(r"(?:[^\[\],\s]++|\[[^\[\]]*+\])++")
_BRACKETS = re.compile(r"\[([^\]]*)\]")
_RANGE = re.compile(r"\s*([0-9]{1,19})(?:\s*-\s*([0-9]{1,19}))?\s*")


class HostlistError(ValueError):
    """Callers add the file and line."""


class Budget:
    """Holds all the hostlists of one file to a limit."""

    def __init__(self) -> None:
        self._left = MAX_HOSTS_PER_FILE

    def expand(self, text: str) -> list[str]:
        items = _items(text, MAX_HOSTS)
        if (hosts := sum(item.size for item in items)) > self._left:
            raise HostlistError(
                f"this file's hostlists name more hosts than the limit of {MAX_HOSTS_PER_FILE:,} in all"
            )
        self._left -= hosts
        return _names(items)


class _Item(NamedTuple):
    """`parts` are by turns outside and inside brackets, and `ranges` has the spans of each pair of brackets."""

    parts: list[str]
    ranges: list[list[tuple[int, int, int]]]
    size: int


def expand(text: str, limit: int = MAX_HOSTS) -> list[str]:
    """The names in order, duplicates included. As in Slurm, a range is as wide as its lower bound."""
    return _names(_items(text, limit))


def count(text: str) -> int:
    """How many names `expand` would give."""
    return sum(item.size for item in _items(text, MAX_HOSTS))


def split(text: str) -> list[str]:
    """The items between the commas and spaces that lie outside brackets."""
    if _ITEM.sub("", text).replace(",", "").strip():
        raise HostlistError(f'the brackets in hostlist "{_shown(text)}" do not pair up')
    return _ITEM.findall(text)


def _items(text: str, limit: int) -> list[_Item]:
    """Everything is checked before the first name is made, so that a refusal is quick."""
    items = []
    for item in split(text):
        parts = _BRACKETS.split(item)
        ranges = [_ranges(body, item) for body in parts[1::2]]
        digits = sum(max(width for _, _, width in spans) for spans in ranges)
        if sum(map(len, parts[::2])) + digits > _MAX_PATTERN:
            raise HostlistError(f'"{_shown(item)}" is longer than a host name can be')
        items.append(_Item(parts, ranges, math.prod(sum(high - low + 1 for low, high, _ in spans) for spans in ranges)))
        limit -= items[-1].size
        if limit < 0:
            raise HostlistError(f'with "{_shown(item)}" there are more hosts than the limit of {MAX_HOSTS:,}')
    return items


def _names(items: list[_Item]) -> list[str]:
    hosts: list[str] = []
    for parts, ranges, _ in items:
        choices = [[part] for part in parts]
        choices[1::2] = [
            [str(number).zfill(width) for low, high, width in spans for number in range(low, high + 1)]
            for spans in ranges
        ]
        hosts.extend(map("".join, itertools.product(*choices)))
    return hosts


def fold(hosts: Iterable[str]) -> str:
    """A sorted hostlist of exactly these names. Only a last number is folded, which every Slurm release reads."""
    numbers: defaultdict[str, list[str]] = defaultdict(list)
    items: list[tuple[str, str]] = []
    for host in set(hosts):
        prefix = host.rstrip("0123456789")
        if 0 < len(host) - len(prefix) < _MAX_DIGITS:
            numbers[prefix].append(host[len(prefix) :])
        else:
            items.append((host, host))
    for prefix, found in numbers.items():
        items.append((prefix, prefix + found[0] if len(found) == 1 else f"{prefix}[{_runs(found)}]"))
    return ",".join(item for _, item in sorted(items))


def brief(hosts: Iterable[str], width: int = 100) -> str:
    """A hostlist for people: cut at about `width` characters, saying how many names there are."""
    names = set(hosts)
    text = fold(names)
    if len(text) <= width:
        return text
    return f"{text[:width].rpartition(',')[0] or text[:width]},... ({len(names):,} in all)"


def _ranges(body: str, item: str) -> list[tuple[int, int, int]]:
    spans = []
    for part in body.split(","):
        match = _RANGE.fullmatch(part)
        if not match:
            raise HostlistError(f'"{_shown(part)}" in hostlist "{_shown(item)}" is neither a number nor a range')
        low, high = int(match[1]), int(match[2] or match[1])
        if low > high:
            raise HostlistError(f'the range {part.strip()} in hostlist "{_shown(item)}" runs backwards')
        spans.append((low, high, len(match[1])))
    return spans


def _runs(numbers: list[str]) -> str:
    runs: list[list[str]] = []
    for digits in sorted(numbers, key=lambda digits: (len(digits), digits)):
        if runs:
            first, last = runs[-1]
            if digits == str(int(last) + 1).zfill(len(first)) and int(digits) - int(first) < _MAX_RANGE:
                runs[-1][1] = digits
                continue
        runs.append([digits, digits])
    return ",".join(first if first == last else f"{first}-{last}" for first, last in runs)


def _shown(text: str) -> str:
    return text if len(text) <= 60 else text[:57] + "..."
