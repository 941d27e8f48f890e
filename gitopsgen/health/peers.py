"""Which devices are alike, and what is usual among them."""

import re
from collections import Counter
from collections.abc import Collection, Container, Hashable, Iterable, Mapping
from functools import lru_cache
from itertools import groupby
from typing import TypeVar

# One device with an extra cable must not put its neighbour in the wrong.
FEWEST_TO_AGREE = 2
# Of two devices that differ, either may be the odd one.
FEWEST_PEERS = 3
# Faults come singly and differ. The same oddity on this many devices, and this share of their peers, was bought so.
FEWEST_OF_A_DESIGN = 4
SHARE_OF_A_DESIGN = 0.25
# This many healthy peers show how a device should be cabled as well as a thousand do, and far sooner.
ENOUGH_MODELS = 15

Value = TypeVar("Value", bound=Hashable)

_NUMBER = re.compile(r"([0-9]+)")
_LAST_NUMBER = re.compile(r"(.*[^0-9]|)([0-9]{1,9})([^0-9]*)")
_ZEROS = str.maketrans("123456789", "0" * 9)
# Switches are also told apart by a row's letter, or by the end of a serial number.
_SWITCH_NUMBER = re.compile(r"\b[0-9a-f]{4,}\b|(?:[0-9]|(?<![a-z])[a-z](?![a-z]))+")


def host_pattern(name: str) -> str:
    short = name.partition(".")[0]
    stem = short.rstrip("0123456789")
    return _without_numbers(stem) + "#" * (stem != short)


@lru_cache(maxsize=1024)
def _without_numbers(stem: str) -> str:
    return _NUMBER.sub("#", stem).lower()


def switch_pattern(name: str) -> str:
    return _switch_pattern(name.translate(_ZEROS))


@lru_cache(maxsize=1024)
def _switch_pattern(name: str) -> str:
    return _SWITCH_NUMBER.sub("#", name.lower())


def usual(counts: Iterable[int]) -> int:
    """The most that at least half reach, and at least two. 0 if there are too few to tell."""
    ordered = sorted(counts, reverse=True)
    return ordered[max(FEWEST_TO_AGREE, (len(ordered) + 1) // 2) - 1] if len(ordered) >= FEWEST_PEERS else 0


def most_reach(counts: Iterable[int]) -> int:
    """The most that at least half reach, however few they are."""
    ordered = sorted(counts, reverse=True)
    return ordered[(len(ordered) - 1) // 2] if ordered else 0


def commonest(counts: Mapping[Value, int]) -> Value:
    """A tie goes by the values' text, so that the order of a scan cannot decide it."""
    if len(counts) == 1:
        return next(iter(counts))
    most = max(counts.values())
    return min((value for value, count in counts.items() if count == most), key=str)


def is_design(alike: int, peers: int) -> bool:
    return alike >= max(FEWEST_OF_A_DESIGN, SHARE_OF_A_DESIGN * peers)


def is_most(count: int, total: int) -> bool:
    """So many sick links on one device are more likely its fault than theirs."""
    return count >= FEWEST_OF_A_DESIGN and 2 * count > total


def absent_names(present: Collection[str], full_sets: Iterable[Collection[str]]) -> list[str]:
    """Beside su-2-leaf-[0,1,3], and a full set su-1-leaf-[0-3], su-2-leaf-2 is absent."""
    numberings = Counter(found for names in full_sets if (found := _numbering(names)))
    if not numberings or not present:
        return []
    numbers = commonest(numberings)
    parts = _NUMBER.split(min(present))
    for field in reversed(range(1, len(parts), 2)):
        names = {"".join([*parts[:field], number, *parts[field + 1 :]]) for number in numbers}
        if names.issuperset(present):
            return sorted(names.difference(present))
    return []


def absent_from_series(
    present: Collection[str], full_sets: Iterable[Collection[str]], taken: Container[str]
) -> list[str]:
    """For numbers that run on from group to group: beside leaf[05,07,08], and a full set leaf[01-04], leaf06 is absent.

    `taken` has the names in the scan. Empty unless just one answer fits.
    """
    steps = Counter(tuple(n - series[0] for n in series) for names in full_sets if (series := _series(names)))
    if not steps or not (numbers := _series(present)) or not (found := _LAST_NUMBER.fullmatch(min(present))):
        return []
    answers = []
    for first in (numbers[0] - step for step in commonest(steps) if step <= numbers[0]):
        full = {first + step for step in commonest(steps)}
        width = min(len(name) for name in present) - len(found[1] + found[3])
        names = [f"{found[1]}{number:0{width}}{found[3]}" for number in sorted(full.difference(numbers))]
        if full.issuperset(numbers) and not any(name in taken for name in names):
            answers.append(names)
    return answers[0] if len(answers) == 1 else []


def _series(names: Collection[str]) -> list[int]:
    """Their last numbers, in order, if they differ in nothing else."""
    found = [match for name in names if (match := _LAST_NUMBER.fullmatch(name))]
    is_series = len(found) == len(names) and len({match.group(1, 3) for match in found}) == 1
    return sorted(int(match[2]) for match in found) if is_series else []


def skipped_name(names: Collection[str]) -> str | None:
    """The one name that an otherwise unbroken series leaves out, such as spine-2 in spine-[0,1,3]."""
    found = [match for name in names if (match := _LAST_NUMBER.fullmatch(name))]
    series = {int(match[2]): match for match in found}
    if len(series) < max(len(names), FEWEST_PEERS) or max(series) - min(series) != len(series):
        return None
    skipped = min(set(range(min(series), max(series))).difference(series))
    before, after = series[skipped - 1], series[skipped + 1]
    # The rest of the name may change along the series, as from rack to rack. If it goes back and forth, these are two.
    runs = [rest for rest, _ in groupby(series[number].group(1, 3) for number in sorted(series))]
    if before.group(1, 3) != after.group(1, 3) or len(set(runs)) < len(runs):
        return None
    return f"{before[1]}{str(skipped).zfill(len(before[2]))}{before[3]}"


def _numbering(names: Collection[str]) -> tuple[str, ...] | None:
    """If names differ in just one number: its values."""
    rows = [_NUMBER.split(name) for name in names]
    if len(set(map(len, rows))) != 1:
        return None
    varying = [
        (field, tuple(sorted(column))) for field, column in enumerate(zip(*rows, strict=True)) if len(set(column)) > 1
    ]
    return varying[0][1] if len(varying) == 1 and varying[0][0] % 2 else None
