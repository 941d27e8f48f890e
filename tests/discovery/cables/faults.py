"""Fabrics of many shapes, and every single fault that each can have."""

import itertools
from dataclasses import dataclass

from tests.support.fabric import Fabric, add_unit


@dataclass(frozen=True)
class Shape:
    pods: tuple
    """For each pod, the sizes of its units."""
    rails: int
    spines: int = 2
    rail_spines: bool = False
    core_planes: bool = False
    """Each spine has cores of its own, which it shares only with the same spine of the other pods."""

    def build(self):
        fabric = Fabric()
        numbers, units = itertools.count(1), itertools.count(1)
        for pod, sizes in enumerate(self.pods, 1):
            for size in sizes:
                unit, hosts = next(units), [f"gpu-{next(numbers):03}" for _ in range(size)]
                add_unit(fabric, unit, pod, hosts, self.rails, self.spines, self.rail_spines)
                fabric.truth |= dict.fromkeys(hosts, (unit, pod, "core") if len(self.pods) > 1 else (unit, pod))
            spines = self.spines * (self.rails if self.rail_spines else 1)
            for spine, core in itertools.product(range(spines), range(2 if len(self.pods) > 1 else 0)):
                fabric.link(f"pod-{pod}-spine-{spine}", f"core-{core + 2 * spine * self.core_planes}")
        return fabric


def faults(fabric):
    """By kind, the arguments that `inflict` takes."""
    adapters = [name for name, device in fabric.devices.items() if device.kind == "H"]
    switches = [name for name, device in fabric.devices.items() if device.kind == "S"]
    leaves = [name for name in switches if "leaf" in name]
    uppers = [name for name in switches if "leaf" not in name]
    unit = {name: fabric.truth[name.split()[0]][0] for name in adapters}
    return {
        "cable down": [(name,) for name in adapters],
        "uplink down": [
            (name, port)
            for name in switches
            for port, (peer, _) in fabric.devices[name].ports.items()
            if peer.kind == "S" and peer.guid > fabric.devices[name].guid
        ],
        "dead leaf": [(name,) for name in leaves],
        "dead spine": [(name,) for name in uppers],
        "factory description": [(name,) for name in adapters],
        "miscabled": [(name, leaf) for name in adapters for leaf in leaves if f"su-{unit[name]:02}" not in leaf],
        "swapped": [
            (one, other)
            for one, other in itertools.combinations(adapters, 2)
            if unit[one] != unit[other] and one[-1] == other[-1]
        ],
        "management host": [(name,) for name in uppers] + list(itertools.pairwise(uppers)),
    }


def inflict(fabric, kind, *where):
    """As in a real scan, what the fault cuts off is unseen."""
    parts = _parts(fabric)
    device = fabric.devices[where[0]]
    match kind:
        case "cable down" | "dead leaf" | "dead spine":
            fabric.remove(where[0])
        case "uplink down":
            fabric.unplug(device, where[1])
        case "factory description":
            device.description = "MT4129 ConnectX7   Mellanox Technologies"
        case "miscabled":
            fabric.recable(*where)
        case "swapped":
            names = {device: name for name, device in fabric.devices.items()}
            leaves = [names[fabric.devices[adapter].ports[1][0]] for adapter in where]
            for adapter, leaf in zip(where, reversed(leaves), strict=True):
                fabric.recable(adapter, leaf)
        case "management host":
            for index, switch in enumerate(where):
                fabric.adapter(f"ufm01 mlx5_{index}", switch)
    pieces = _parts(fabric)
    seen = set().union(*(max(pieces, key=lambda piece: len(piece & part)) for part in parts))
    for name in [name for name, device in fabric.devices.items() if device not in seen]:
        fabric.remove(name)
    return fabric


def _parts(fabric):
    parts, seen = [], set()
    for start in fabric.devices.values():
        if start not in seen:
            part = [start]
            seen.add(start)
            for device in part:
                new = {peer for peer, _ in device.ports.values()} - seen
                seen |= new
                part += new
            parts.append(set(part))
    return parts
