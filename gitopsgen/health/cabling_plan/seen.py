"""The cables that discovery saw, from end to end and under the names that people use."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from gitopsgen.formats.names import natural
from gitopsgen.formats.text import one_line
from gitopsgen.health.cabling_plan.table import UNNAMED, port_key
from gitopsgen.model.cabling import LinkStatus, SeenFabric


class End(NamedTuple):
    """An empty device is one whose name is not known. An empty key is a port that cannot be compared."""

    device: str
    key: str
    port: str
    """As people write it. A host's port is its adapter."""
    is_switch: bool

    def __str__(self) -> str:
        port = f"port {self.port}" if self.port and (self.is_switch or self.port.isdecimal()) else self.port
        return f"{self.device or 'an unnamed device'} {port}".strip()


class Cable(NamedTuple):
    """A host's end comes first, and otherwise the end that is closer to the hosts."""

    lower: End
    upper: End
    line: int = 0
    """In the plan."""
    status: LinkStatus = LinkStatus()
    is_excluded: bool = False
    """The source's `adapters` or `switches` leave it out."""

    @property
    def ends(self) -> tuple[End, End]:
        return self.lower, self.upper

    @property
    def both_ways(self) -> tuple[tuple[End, End], ...]:
        return (self.lower, self.upper), (self.upper, self.lower)


def compared_fabrics(fabrics: Sequence[SeenFabric]) -> list[SeenFabric]:
    """Beside a scan, a record of intent would fill in the very cables that are missing."""
    real = [fabric for fabric in fabrics if not fabric.cabling.hand_written]
    return [fabric for fabric in real if not fabric.cabling.intended] or real


def seen_cables(fabrics: Sequence[SeenFabric]) -> list[Cable]:
    """A cable that two sources show is listed once."""
    cables: list[Cable] = []
    for fabric in fabrics:
        earlier = {_identity(cable) for cable in cables}
        cables += [cable for cable in _cables(fabric) if not earlier or _identity(cable) not in earlier]
    return cables


def switch_tiers(fabrics: Sequence[SeenFabric]) -> dict[str, int]:
    return {plain(fabric.names[key]): place.tier for fabric in fabrics for key, place in fabric.places.items()}


def table_rows(fabrics: Sequence[SeenFabric]) -> Iterator[list[str]]:
    def order(cable: Cable) -> tuple[object, ...]:
        return cable.lower.is_switch, *(natural(text) for end in cable.ends for text in (end.device, end.port))

    used = set()
    for cable in sorted((cable for cable in seen_cables(fabrics) if not cable.is_excluded), key=order):
        row = []
        for end in cable.ends:
            # LLDP may show several neighbours on one port, which a plan must not have.
            is_repeated = end.is_switch and (end.device.lower(), end.key) in used
            used.add((end.device.lower(), end.key))
            row += [end.device or UNNAMED, "Switch" if end.is_switch else "Host", "" if is_repeated else end.port]
        rate, _, state = cable.status
        yield [*row, rate.name if rate else "", plain(state)]


@lru_cache(maxsize=65_536)
def plain(name: str) -> str:
    """As it comes back from a CSV file."""
    return " ".join(one_line(name).replace("\ufeff", "").split())


def _cables(fabric: SeenFabric) -> Iterator[Cable]:
    def switch(key: str, port: str) -> End:
        return End(plain(fabric.names[key]), port_key(plain(port)), plain(port), True)

    def height(key: str) -> tuple[int, tuple[str, str]]:
        return fabric.places[key].tier if key in fabric.places else 0, natural(fabric.names[key])

    chosen = {cable[1:4] for cable in fabric.cables}
    for cable in fabric.cabling.cables:
        node, adapter = fabric.nodes.get(cable.host or ""), plain(cable.adapter)
        host = End(plain(node or cable.host or ""), port_key(adapter), adapter, False)
        is_excluded = cable[1:4] not in chosen if node else cable.switch not in fabric.peers
        yield Cable(host, switch(cable.switch, cable.port), 0, cable.status, is_excluded)
    heights = {key: height(key) for key in fabric.names}
    for link in fabric.cabling.links:
        one, other = switch(link.switch, link.port), switch(link.peer, link.peer_port)
        if heights[link.switch] > heights[link.peer]:
            one, other = other, one
        yield Cable(one, other, 0, link.status, link.switch not in fabric.peers or link.peer not in fabric.peers)


def _identity(cable: Cable) -> frozenset[tuple[str, str]]:
    """Sources spell adapters differently, so the switch's port stands for the cable."""
    return frozenset((end.device, end.key if end.is_switch else "") for end in cable.ends)
