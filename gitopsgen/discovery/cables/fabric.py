"""The part of a cabling that a declaration chooses, indexed for grouping."""

import fnmatch
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from gitopsgen.errors import DiscoveryError
from gitopsgen.model.cabling import Cabling, HostCable, Link
from gitopsgen.model.spec.sources.base import CableOptions


@dataclass(frozen=True)
class Fabric:
    names: dict[str, str]
    """A unique name for each switch."""
    cables: list[HostCable]
    """Those of wanted nodes, under the nodes' names."""
    links: list[Link]
    peers: dict[str, dict[str, int]]
    """How many cables lead from each switch to each other one."""
    adapters: Counter[str]
    """How many adapters hang on each switch, wanted or not, so that the inventory cannot change what is a leaf."""
    unnamed: Counter[str]
    chassis: dict[str, str]
    declared_spines: set[str]
    hand_written: bool

    @cached_property
    def hosts(self) -> set[str]:
        return {cable.host for cable in self.cables if cable.host}


def choose_fabric(cabling: Cabling, nodes: Mapping[str, str], options: CableOptions) -> Fabric:
    repeats = Counter(cabling.switches.values())
    names = {key: name if name and repeats[name] == 1 else key for key, name in cabling.switches.items()}
    aliases = {
        key: (name, key, key.replace("S-", "0x", 1), key.removeprefix("S-")) for key, name in cabling.switches.items()
    }
    switches = _chosen(aliases, options.switches, options.exclude_switches, "switch")
    cables, links = cabling.cables, cabling.links
    if len(switches) < len(aliases):
        cables = [cable for cable in cables if cable.switch in switches]
        links = [link for link in links if link.switch in switches and link.peer in switches]
    wanted = cables
    if options.adapters or options.exclude_adapters:
        seen: dict[str, tuple[str, ...]] = {cable.adapter: (cable.adapter,) for cable in cabling.cables}
        adapters = _chosen(seen, options.adapters, options.exclude_adapters, "adapter")
        wanted = [cable for cable in cables if cable.adapter in adapters]

    peers: dict[str, dict[str, int]] = {switch: {} for switch in switches}
    for link in links:
        one, other = link.switch, link.peer
        if one != other:
            from_one = peers[one]
            from_one[other] = peers[other][one] = from_one.get(other, 0) + 1
    return Fabric(
        names=names,
        cables=[
            cable if node == cable.host else cable._replace(host=node)
            for cable in wanted
            if cable.host and (node := nodes.get(cable.host))
        ],
        links=links,
        peers=peers,
        adapters=Counter([cable.switch for cable in cables]),
        unnamed=Counter(cable.switch for cable in cables if cable.host is None),
        chassis=cabling.chassis,
        declared_spines=_matching(aliases, options.spines),
        hand_written=cabling.hand_written,
    )


def _chosen(
    aliases: Mapping[str, tuple[str, ...]], include: Collection[str], exclude: Collection[str], noun: str
) -> set[str]:
    chosen = (_matching(aliases, include) if include else set(aliases)) - _matching(aliases, exclude)
    if aliases and not chosen:
        examples = ", ".join(sorted({names[0] or key for key, names in aliases.items()})[:4])
        raise DiscoveryError(
            f"the patterns {', '.join([*include, *exclude])} leave no {noun}; there are {examples}, ... "
            "Patterns are shell-style and match a whole name, as in mlx5_[0-7] or *-leaf-*."
        )
    return chosen


def _matching(aliases: Mapping[str, tuple[str, ...]], patterns: Collection[str]) -> set[str]:
    if not patterns:
        return set()
    pattern = re.compile("|".join(map(fnmatch.translate, patterns)), re.IGNORECASE)
    return {key for key, names in aliases.items() if any(map(pattern.match, names))}
