"""Generates InfiniBand fabrics whose true tree is known, and prints them as ibnetdiscover does."""

import itertools
import random
from dataclasses import dataclass, field


@dataclass(eq=False)
class Device:
    kind: str  # S, H or R
    guid: int
    description: str
    system: int = 0
    ports: dict = field(default_factory=dict)  # number -> (device, its port number)
    rates: dict = field(default_factory=dict)  # number -> width and speed, where that is not 4xHDR

    @property
    def id(self):
        return f"{self.kind}-{self.guid:016x}"


class Fabric:
    """`truth` has each host's groups, closest first. Switches are found by name, adapters by description."""

    def __init__(self, first_guid=0x0A00_0000_0000_0000):
        self.devices = {}
        self.truth = {}
        self._guids = itertools.count(first_guid + 16, 16)

    def switch(self, name, description=None):
        if name not in self.devices:
            self.devices[name] = Device("S", next(self._guids), description or f"MF0;{name}:MQM9700/U1")
        return self.devices[name]

    def adapter(self, description, switch, kind="H", key=None):
        device = self.devices[key or description] = Device(kind, next(self._guids), description)
        self.connect(device, self.switch(switch))
        return device

    def connect(self, one, other):
        here, there = (max(device.ports, default=0) + 1 for device in (one, other))
        one.ports[here], other.ports[there] = (other, there), (one, here)

    def link(self, one, other):
        self.connect(self.switch(one), self.switch(other))

    def unplug(self, device, port):
        peer, there = device.ports.pop(port)
        del peer.ports[there]

    def set_rate(self, name, rate, *ports):
        """Of these links of a device, or else of all."""
        device = self.devices[name]
        for port in ports or device.ports:
            peer, there = device.ports[port]
            device.rates[port] = peer.rates[there] = rate

    def remove(self, name):
        device = self.devices.pop(name)
        for port in list(device.ports):
            self.unplug(device, port)

    def recable(self, adapter, switch):
        device = self.devices[adapter]
        self.unplug(device, next(iter(device.ports)))
        self.connect(device, self.switch(switch))

    def power_off(self, *hosts):
        for name in [name for name in self.devices if name.partition(" ")[0] in hosts]:
            self.remove(name)

    def dump(self, seed=None):
        """With a seed: another order of records, other LIDs and another vantage point. Unplugged devices are unseen."""
        devices = sorted((d for d in self.devices.values() if d.ports), key=lambda device: device.kind != "S")
        lids = list(range(1, len(devices) + 1))
        if seed is not None:
            random.Random(seed).shuffle(devices)
            random.Random(seed + 1).shuffle(lids)
        lid = dict(zip(devices, lids, strict=True))
        start = next(device for device in reversed(devices) if device.kind != "S")
        records = [
            "#\n# Topology file: generated on Thu Jan  1 00:00:00 2026\n#\n"
            f"# Initiated from node {start.guid:016x} port {start.guid + 1:016x}\n"
        ]
        return "\n".join(records + [_record(device, lid) for device in devices])


def _record(device, lid):
    lines = ["vendid=0x2c9", f"devid=0x{'d2f2' if device.kind == 'S' else '1021'}"]
    lines.append(f"sysimgguid=0x{device.system or device.guid:x}")
    size = max(device.ports)
    if device.kind == "S":
        lines.append(f"switchguid=0x{device.guid:x}({device.guid:x})")
        lines.append(
            f'Switch\t{max(size, 64)} "{device.id}"\t\t# "{device.description}" enhanced port 0 lid {lid[device]} lmc 0'
        )
    else:
        word = "Ca" if device.kind == "H" else "Rt"
        lines.append(f"{word.lower()}guid=0x{device.guid:x}")
        lines.append(f'{word}\t{size} "{device.id}"\t\t# "{device.description}"')
    for port, (peer, there) in sorted(device.ports.items()):
        near = f"[{port}]" if device.kind == "S" else f"[{port}]({device.guid + port:x}) "
        far = f'"{peer.id}"[{there}]' + ("" if peer.kind == "S" else f"({peer.guid + there:x}) ")
        own = "" if device.kind == "S" else f"lid {lid[device]} lmc 0 "
        lines.append(f'{near}\t{far}\t\t# {own}"{peer.description}" lid {lid[peer]} {device.rates.get(port, "4xHDR")}')
    return "\n".join(lines) + "\n"


def fat_tree(
    pods=1, units=4, hosts=4, rails=4, spines=2, cores=2, rail_spines=False, first_guid=0x0A00 << 48, digits=3
):
    """`units` a pod, of `hosts` each, with one leaf a rail: su-01-leaf-0, pod-1-spine-0, core-0, `gpu-001 mlx5_0`.

    With `rail_spines` each rail has `spines` of its own; otherwise a pod's leaves share them.
    """
    fabric = Fabric(first_guid)
    numbers = itertools.count(1)
    for pod in range(1, pods + 1):
        for unit in range((pod - 1) * units + 1, pod * units + 1):
            names = [f"gpu-{next(numbers):0{digits}}" for _ in range(hosts)]
            add_unit(fabric, unit, pod, names, rails, spines, rail_spines)
            fabric.truth |= dict.fromkeys(names, (f"su-{unit}", f"pod-{pod}", "core")[: 3 if pods > 1 else 2])
        for spine, core in itertools.product(range(spines * rails if rail_spines else spines), range(cores)):
            if pods > 1:
                fabric.link(f"pod-{pod}-spine-{spine}", f"core-{core}")
    return fabric


def add_unit(fabric, unit, pod, hosts, rails=4, spines=2, rail_spines=False):
    for rail in range(rails):
        leaf = f"su-{unit:02}-leaf-{rail}"
        for host in hosts:
            fabric.adapter(f"{host} mlx5_{rail}", leaf)
        for spine in range(spines):
            fabric.link(leaf, f"pod-{pod}-spine-{spine + (rail * spines if rail_spines else 0)}")


def partition(paths):
    """A tree without its names: for each tier, the set of its groups' member sets."""
    tiers = {}
    for node, path in paths.items():
        for tier, name in enumerate(path):
            tiers.setdefault(tier, {}).setdefault(name, set()).add(node)
    return [{frozenset(members) for members in groups.values()} for groups in tiers.values()]
