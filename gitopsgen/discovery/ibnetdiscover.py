"""Reads what ibnetdiscover prints: records (plain, -g, -f) or the port list (-p)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from gitopsgen.discovery.context import Reply
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats.text import line_at, one_line


class Port(NamedTuple):
    """A switch's port, and what is at the other end. Ids are a letter (S, H or R), a dash and 16 hex digits."""

    number: str
    peer: str
    peer_port: str
    peer_port_guid: str
    peer_description: str


@dataclass
class Switch:
    description: str
    system: str = ""
    ports: list[Port] = field(default_factory=list)


@dataclass
class Scan:
    switches: dict[str, Switch]
    gaps: list[str]
    """The signs that the scan is incomplete, each with its place."""


# Each starts at a line break, so that the search can skip from line to line. Pasting turns tabs into any or no space.
_RECORD = re.compile(r'\n[ \t\xa0]*(?:Switch|Ca|Rt|\?\?\?)[ \t\xa0]*\d+[ \t\xa0]*"([^"\n]+)"([^\n]*)')
_PORT = re.compile(
    r'\n[ \t\xa0]*\[(\d+)\][^"\n]*"([^"\n]+)"\[(\d+)\](?:\[ext \d+\])? ?(?:\((\w+)\))?(?:[^"\n]*"([^\n]*)")?'
)
_PORT_START = re.compile(r"\n[ \t\xa0]*\[\d+\]")
_SYSTEM = re.compile(r"sysimgguid=0x0*([0-9a-fA-F]+)")
_END = r"(SW|CA|RT|\?\?)[ \t]+\d+[ \t]+(\d+)[ \t]+0x([0-9a-fA-F]{16})"
_LISTED_PORT = re.compile(rf"[ \t]*{_END}[^\n']*?(?: - {_END}[ \t]*\( *'(.*?)' - '(.*)' *\)|'(.*)')[ \t]*")
_LISTED_START = re.compile(r"^[ \t]*(?:SW|CA|RT)[ \t]+\d.*", re.MULTILINE)
_LETTERS = {"SW": "S", "CA": "H", "RT": "R", "??": "?"}
_RATE = re.compile(r"(\dx(?:[A-Z]DR|\?\?\?)|\?\?[A-Z?]{3})[^\"]*$")
_COMPLAINTS = ("bad status", "timed out", "ibwarn:", "iberror:", "ibpanic:")
_FAILURE = re.compile(r"bad status|timed out|timeout|fail|iberror|ibpanic", re.IGNORECASE)


def parse(reply: Reply) -> Scan:
    text = "\n" + reply.text
    scan = _parse_records(text, reply.name) if _RECORD.search(text) else _parse_port_list(text, reply.name)
    failures = [f"{reply.name}:{line}: {said}" for line, said in _failures(reply.text)]
    failures += [f"{reply.name}: {said}" for _, said in _failures(reply.warnings)]
    scan.gaps[:0] = failures[:1]
    if not scan.switches:
        raise DiscoveryError(*scan.gaps[:1], _no_switch(reply))
    return scan


def _no_switch(reply: Reply) -> str:
    if not reply.text.strip():
        return f"{reply.name}:1: it is empty. Run ibnetdiscover again."
    if re.search(r"^(Switch|Ca)\s*: ", reply.text, re.MULTILINE):
        return f"{reply.name}:1: this lists nodes and no cables. Run ibnetdiscover without -l, -H, -S or -R."
    return (
        f"{reply.name}:1: there is no switch in it. Either this is not ibnetdiscover's output, the scan is cut short, "
        "or the host that ran it is off the fabric."
    )


def _failures(text: str) -> Iterator[tuple[int, str]]:
    for complaint in _COMPLAINTS:
        at = text.find(complaint)
        while at >= 0:
            end = text.find("\n", at) % (len(text) + 1)
            line = text[text.rfind("\n", 0, at) + 1 : end]
            # A description may hold any words.
            if _FAILURE.search(line) and not re.match(r"""\s*(#|\[\d|Switch|Ca|Rt|SW|CA).*["']""", line):
                said = one_line(line.strip())[:200]
                yield line_at(text, at), f'the scan is incomplete: a query failed or timed out ("{said}")'
                return
            at = text.find(complaint, end)


def _parse_records(text: str, name: str) -> Scan:
    """Cables are read from the switches' records, where --node-name-map also renames adapters."""
    records = list(_RECORD.finditer(text))
    switches: dict[str, Switch] = {}
    gaps = []
    for index, record in enumerate(records):
        if record[1][0] != "S" or record[1] in switches:
            continue
        start, end = record.end(), records[index + 1].start() if index + 1 < len(records) else len(text)
        before = text[max(record.start() - 300, records[index - 1].end() if index else 0) : record.start()]
        ports = list(map(Port._make, _PORT.findall(text, start, end)))
        description = record[2].partition('"')[2].rpartition('"')[0]
        switches[record[1]] = Switch(description, "".join(_SYSTEM.findall(before)[-1:]), ports)
        if len(ports) != len(_PORT_START.findall(text, start, end)):
            broken = next(
                at.start() for at in _PORT_START.finditer(text, start, end) if not _PORT.match(text, at.start())
            )
            gaps.append(f"{name}:{line_at(text, broken)}: this line is cut short, so the scan is incomplete")

    recorded = {record[1] for record in records}
    if lost := {port.peer for switch in switches.values() for port in switch.ports} - recorded:
        first = next(port for port in _PORT.finditer(text) if port[2] in lost)
        where = f"{name}:{line_at(text, first.start())}"
        gaps.append(f"{where}: a cable leads to {first[2]}, which has no record; the scan is cut short and incomplete")
    elif cut := _cut_in_last_record(text, records, switches):
        gaps.append(f"{name}:{line_at(text, len(text.rstrip())) - 1}: {cut}; the scan is cut short and incomplete")
    return Scan(switches, gaps)


def _cut_in_last_record(text: str, records: list[re.Match[str]], switches: dict[str, Switch]) -> str | None:
    """Every cable is listed from both ends, so the other records say what the last one must hold."""
    last = records[-1]
    tail = text[last.end() :]
    listed = _PORT.findall(tail)
    expected = {port.peer_port for switch in switches.values() for port in switch.ports if port.peer == last[1]}
    if missing := expected - {port[0] for port in listed}:
        return f"the record of {last[1]} ends before port {min(missing, key=int)}"
    # With adapters listed first, a cut can take whole switches that no other switch leads to.
    if last[1] in switches and (lost := {port[2] for port in _PORT.finditer(text) if port[2][0] == "S"} - {*switches}):
        return f"{min(lost)} has no record"
    first, final_line = _PORT.search(text), tail.rpartition("\n")[2]
    shows_rates = first and _RATE.search(text[first.start() + 1 :][:400].partition("\n")[0])
    if shows_rates and _PORT_START.match("\n" + final_line) and not _RATE.search(final_line):
        return "the last line stops midway"
    return None


def _parse_port_list(text: str, name: str) -> Scan:
    switches: dict[str, Switch] = {}
    gaps = []
    ends: dict[tuple[str, str], tuple[tuple[str, str], int]] = {}
    for line in _LISTED_START.finditer(text):
        found = _LISTED_PORT.fullmatch(line[0])
        if not found:
            gaps.append(f"{name}:{line_at(text, line.start()) - 1}: this line is cut short, so the scan is incomplete")
            break
        kind, number, guid, peer_kind, peer_number, peer_guid, description, peer_description, alone = found.groups()
        node = f"{_LETTERS[kind]}-{guid.lower()}"
        if kind == "SW":
            switches.setdefault(node, Switch(description or alone or ""))
        if peer_kind:
            peer = f"{_LETTERS[peer_kind]}-{peer_guid.lower()}"
            if kind == "SW" and (node, number) not in ends:
                switches[node].ports.append(Port(number, peer, peer_number, peer_guid, peer_description))
            ends[node, number] = ((peer, peer_number), line.start())
    for (peer, peer_number), offset in ends.values():
        if (peer, peer_number) not in ends:
            gaps.append(
                f"{name}:{line_at(text, offset) - 1}: a cable leads to {peer} port {peer_number}, which has no line; "
                "the scan is cut short and incomplete"
            )
            break
    return Scan(switches, gaps)
