"""Reads lldpctl's JSON, in its fixed shape (json0) and in its collapsed one (json)."""

import re
from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from gitopsgen.discovery.clients.service import json_page
from gitopsgen.discovery.context import Reply
from gitopsgen.errors import DiscoveryError
from gitopsgen.model.cabling import Rate, ethernet_rate

_LABELLED = re.compile(r"^([A-Za-z0-9][\w.-]*): ?(.*)$", re.MULTILINE)
_OTHER_FORMATS = ("---", "<", "lldp.")
_SUFFIXES = re.compile(r"(\.(json0?|lldp|txt|out))+$", re.IGNORECASE)
# The kind of transceiver, as in 1000BaseTFD, 2p5GigT, 10GigBaseSR and 100GbaseCR4. A bare number is in Mb/s.
_MAU_TYPE = re.compile(r"(\d{1,6}(?:[.p]\d)?)(G|Base)", re.IGNORECASE)


class Neighbour(NamedTuple):
    interface: str
    name: str
    chassis: str
    port: str
    capabilities: frozenset[str]
    rate: Rate | None = None


def devices(reply: Reply, *, is_file: bool) -> list[tuple[str, list[Neighbour]]]:
    """The output does not say whose it is. The file's name does, or the label that pdsh and clush put on each line."""
    lines = defaultdict(list)
    if not reply.text.lstrip().startswith(("{", *_OTHER_FORMATS)):
        for name, line in _LABELLED.findall(reply.text):
            lines[name].append(line)
    if lines:
        parts = {name: Reply(f"{reply.name} ({name})", "\n".join(text)) for name, text in lines.items()}
        return [(name, _neighbours(part)) for name, part in parts.items()]
    if not is_file:
        raise DiscoveryError(f'{reply.name}: no line starts with "NAME: ", as from pdsh or clush, to say whose it is.')
    return [(_SUFFIXES.sub("", PurePosixPath(reply.name).name), _neighbours(reply))]


def _neighbours(reply: Reply) -> list[Neighbour]:
    wrong = f"{reply.name}: this is not the output of `lldpctl -f json0`. Save that."
    if reply.text.lstrip().startswith(_OTHER_FORMATS):
        raise DiscoveryError(wrong)
    body = json_page(reply).body
    try:
        interfaces = [interface for top in _many(body["lldp"]) for interface in _named(top.get("interface"), "chassis")]
        return [_neighbour(interface) for interface in interfaces]
    except (KeyError, TypeError, AttributeError, ValueError):
        raise DiscoveryError(wrong) from None


def _neighbour(interface: dict[str, Any]) -> Neighbour:
    [chassis] = _named(interface["chassis"], "id")
    [port] = _many(interface.get("port")) or [{}]
    [port_id] = _many(port.get("id")) or [{}]
    # lldpd itself sends a MAC address as the port's id, and the port's name as its description.
    port_name = (port_id.get("type") == "mac" and _text(port.get("descr"))) or _text(port_id)
    enabled = frozenset(item["type"] for item in _many(chassis.get("capability")) if item["enabled"] in (True, "on"))
    name = _text(chassis.get("name"))
    return Neighbour(_text(interface["name"]), name, _text(chassis["id"]), port_name, enabled, _rate(port))


def _rate(port: dict[str, Any]) -> Rate | None:
    [negotiation, *_] = _many(port.get("auto-negotiation")) or [{}]
    found = _MAU_TYPE.match(_text(negotiation.get("current"))) if isinstance(negotiation, dict) else None
    return (
        ethernet_rate(float(found[1].lower().replace("p", ".")) / (1 if found[2] in "Gg" else 1000)) if found else None
    )


def _many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _named(value: Any, field: str) -> list[dict[str, Any]]:
    """`-f json` turns a name into the key of its element. An element that has `field` itself was left alone."""
    return [
        element
        for item in _many(value)
        for element in ([item] if field in item else [{**inner, "name": name} for name, inner in item.items()])
    ]


def _text(value: Any) -> str:
    [first, *_] = _many(value) or [""]
    return str(first.get("value", "") if isinstance(first, dict) else first).strip()
