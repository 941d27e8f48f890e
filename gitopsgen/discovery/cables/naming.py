"""Proposes a name for each group from the names of its switches."""

import os.path
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence

from gitopsgen.discovery.cables.tiers import Unit
from gitopsgen.formats.names import natural

STEM = re.compile(r"(.+)[-_. ]")


def name_units(units: Sequence[Unit], switch_names: Mapping[str, str]) -> dict[Unit, str]:
    """What a unit's switches have in common, such as su-03 for su-03-[0-7]; or else its first switch."""
    everyone = sorted(switch_names.values())
    taken = set(everyone)
    names: dict[Unit, str] = {}
    for unit in units:
        own = [switch_names[switch] for switch in unit.switches + unit.minor]
        if not own:
            names[unit] = f"{min((names[child] for child in unit.children), key=natural)}-fabric"
            continue
        common = os.path.commonprefix(own)  # noqa: RUF071 (these are names, not paths)
        stem = STEM.match(common) if len(own) > 1 else None
        if stem and len(stem[1]) > 1 and stem[1] not in taken and _starting_with(stem[0], everyone) == len(own):
            names[unit] = stem[1]
            taken.add(stem[1])
        else:
            names[unit] = min((switch_names[switch] for switch in unit.switches), key=natural)
    return names


def _starting_with(prefix: str, ordered: list[str]) -> int:
    return bisect_left(ordered, prefix + "\U0010ffff") - bisect_left(ordered, prefix)
