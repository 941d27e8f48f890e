"""The rates and states in UFM's /resources/ports."""

import re
from collections.abc import Iterable

from gitopsgen.discovery.clients.fabric_api import has_field
from gitopsgen.discovery.clients.service import Page, ReplyModel, parse
from gitopsgen.model.cabling import LANE_GBPS, LinkStatus, Rate, infiniband_rate


class Port(ReplyModel):
    name: str | None = None
    guid: str = ""
    number: str = ""
    logical_state: str | None = None
    physical_state: str | None = None
    active_speed: str | None = None
    active_width: str | None = None
    supported_speed: list[str] | str | None = None
    supported_width: list[str] | str | None = None

    @property
    def is_down(self) -> bool:
        return (self.logical_state or "").lower() == "down"

    @property
    def state(self) -> str:
        return "/".join(filter(None, (self.logical_state, self.physical_state)))


def is_port_list(page: Page) -> bool:
    return has_field(page, "physical_state", "logical_state", "active_speed")


def ports_by_name(pages: Iterable[Page]) -> dict[str, Port]:
    rows = (row for page in pages for row in parse(list[Port], page))
    return {port_name(row.name or f"{row.guid}_{row.number}"): row for row in rows}


def port_name(name: str) -> str:
    """A GUID and a number, as in 900a840300ac8c40_5."""
    guid, _, number = name.lower().removeprefix("0x").partition("_")
    return f"{guid.zfill(16)}_{number}"


def link_status(ends: list[Port]) -> LinkStatus:
    """`ends` has those of the link's two ports that UFM lists."""
    rate = min(filter(None, (infiniband_rate(f"{end.active_width}{end.active_speed}") for end in ends)), default=None)
    idle = (end.state for end in ends if (end.logical_state or "").lower() not in ("active", "n/a", ""))
    best = _best_rate(*ends) if len(ends) == 2 else None
    return LinkStatus(rate, best if rate and best and best.gbps > rate.gbps else None, next(idle, ""))


def width_only(width: object) -> LinkStatus:
    """With no list of ports, a link still says how many lanes it has."""
    found = re.fullmatch(r"([1-9][0-9]?)x", str(width), re.IGNORECASE)
    return LinkStatus(Rate(int(found[1]), f"{found[1]}x", int(found[1])) if found else None)


def _best_rate(one: Port, other: Port) -> Rate | None:
    speeds = {*(one.supported_speed or ())} & {*(other.supported_speed or ())} & LANE_GBPS.keys()
    widths = {*(one.supported_width or ())} & {*(other.supported_width or ())}
    return max(filter(None, (infiniband_rate(width + speed) for width in widths for speed in speeds)), default=None)
