"""Reads what iblinkinfo prints: a heading and its ports for each node, or with -l a whole link on each line."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from gitopsgen.discovery.context import Reply
from gitopsgen.discovery.sources.infiniband.ibnetdiscover import Port, Scan, Switch, failed_queries
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats.text import check_lines
from gitopsgen.model.cabling import DownPort

_SIGN = re.compile(r"\] *==\(")
_HEADING = re.compile(r"(?:Switch:? +0x([0-9a-f]{16})|(CA|Router|\?\?):)(.*):", re.IGNORECASE)
_LINE = re.compile(
    r'(?:0x(?P<guid>[0-9a-fA-F]{16}) ++(?:"(?P<description>.*?)" ++)?)?(?P<lid>\d++) ++(?P<port>\d++)\[[ \d]*+\] *+'
    r"==\((?P<link>[^=]*)\)==> *+"
    r'(?:(?:0x(?P<peer_guid>[0-9a-fA-F]{16}) ++)?(?P<peer_lid>\d++) ++(?P<peer_port>\d++)\[[ \d]*+\] *+"(?P<peer>.*)"'
    r' *+\((?P<could_be>[^"]*)\)|\[ *+\] *+"" *+\( *+\)|(?P<silent>"Port not available"))'
)
_PART_OF_A_LINE = re.compile(r"0x[0-9a-f]{16}|\d+ +\d+\[|.*(\)==>|==\()")
_STATES = re.compile(r"(\w+)/ *(\w+)")
_WIDTH = re.compile(r"\b(\d+)X\b")
_SPEED = re.compile(r"FDR10|\b(\d+)(?:\.\d+)? Gbps(?! \(FDR10)")
# iblinkinfo gives the signalling rate of one lane. These are its whole Gb/s.
_GENERATIONS = {"2": "SDR", "5": "DDR", "10": "QDR", "14": "FDR", "25": "EDR", "53": "HDR", "106": "NDR", "212": "XDR"}
_ADAPTER_WORD = re.compile(r"mlx\d_|HCA|ConnectX|BlueField|\bib\w*p\d+s\d")
_MOST_PLANES = 4
_LONGEST_LINE = 1000


class _End(NamedTuple):
    """A port as both its own line and its peer's show it. The GUID is empty in the plain form."""

    guid: str
    lid: str
    port: str
    description: str


class _Row(NamedTuple):
    line: int
    guid: str
    end: _End
    peer: _End | None
    link: str
    could_be: str


def is_its_output(text: str) -> bool:
    """Only the start is searched, since going through all of a large ibnetdiscover dump would be for nothing."""
    start = text[:1_000_000]
    return "==(" in start and _SIGN.search(start) is not None


def parse(reply: Reply) -> Scan:
    check_lines(reply.text, reply.name)
    rows, kinds, gaps = _rows(reply)
    gaps[:0] = failed_queries(reply)
    by_node = defaultdict[str, dict[str, _Row]](dict)
    by_ends = defaultdict[tuple[_End, _End | None], set[str]](set)
    for row in rows:
        by_node[row.guid].setdefault(row.end.port, row)
        by_ends[row.end, row.peer].add(row.guid)
    ids = {guid: f"{kinds.get(guid) or _kind(list(own.values()))}-{guid}" for guid, own in by_node.items()}

    ports = defaultdict[str, list[Port]](list)
    down, lost = [], []
    for row in (row for own in by_node.values() for row in own.values()):
        if row.peer is None:
            down.append(DownPort(ids[row.guid], row.end.port, "/".join(_states(row.link))))
        elif not (peers := by_ends.get((row.peer, row.end))):
            lost.append(
                f'{reply.name}:{row.line}: a cable leads to "{row.peer.description}" port {row.peer.port}, which has '
                "no line; the scan is cut short and incomplete, or was run with an option that leaves nodes out"
            )
        elif len(peers) > 1:
            raise DiscoveryError(
                f'{reply.name}:{row.line}: several nodes are called "{row.peer.description}" and have LID '
                f"{row.peer.lid}, so this cable could lead to any of them. Run iblinkinfo -l, which gives their GUIDs."
            )
        else:
            [peer] = peers
            status = _status(row.link, row.could_be)
            ports[row.guid].append(Port(row.end.port, ids[peer], row.peer.port, peer, row.peer.description, status))
    switches = {
        ids[guid]: Switch.of(next(iter(own.values())).end.description, "", ports[guid])
        for guid, own in by_node.items()
        if ids[guid][0] == "S"
    }
    gaps += lost[:1]
    if not switches:
        raise DiscoveryError(*gaps[:1], f"{reply.name}:1: there is no switch in it. Run iblinkinfo with no option.")
    return Scan(switches, gaps, [port for port in down if port.switch in switches])


def _rows(reply: Reply) -> tuple[list[_Row], dict[str, str], list[str]]:
    """The lines of ports, the kind of each node that has a heading, and the signs that something is missing."""
    rows, kinds, gaps = [], {}, []
    kind = switch = name = ""
    for number, line in enumerate(reply.text.replace("\xa0", " ").replace("\t", " ").split("\n"), 1):
        line = line.strip()[:_LONGEST_LINE]
        if heading := _HEADING.fullmatch(line):
            switch, name = heading[1] or "", heading[3]
            kind = "S" if switch else "H" if heading[2].upper() == "CA" else "R"
            continue
        found = _LINE.fullmatch(line)
        if not found:
            if _PART_OF_A_LINE.match(line):
                gaps.append(f"{reply.name}:{number}: this line is cut or wrapped; the scan is incomplete")
            continue
        is_whole_link = found["description"] is not None
        guid = (found["guid"] or switch).lower()
        if not is_whole_link and (not kind or bool(found["guid"]) == (kind == "S")):
            gaps.append(f"{reply.name}:{number}: this port has no heading; the scan is cut short and incomplete")
            continue
        if not is_whole_link:
            kinds[guid] = kind
        if found["silent"]:
            gaps.append(f"{reply.name}:{number}: the scan is incomplete: this link is up, but its peer did not answer")
            continue
        description = found["description"] if is_whole_link else name
        end = _End(guid if is_whole_link else "", found["lid"], found["port"], description.strip())
        peer = None
        if found["peer_port"]:
            peer = _End(
                (found["peer_guid"] or "").lower(), found["peer_lid"], found["peer_port"], found["peer"].strip()
            )
        rows.append(_Row(number, guid, end, peer, found["link"], found["could_be"] or ""))
    return rows, kinds, gaps[:1]


def _kind(rows: list[_Row]) -> str:
    """-l does not say what a node is. All ports of a switch have one GUID, but so may the planes of an XDR adapter."""
    description = rows[0].end.description
    if len(rows) > _MOST_PLANES or (len(rows) > 1 and not _ADAPTER_WORD.search(description)):
        return "S"
    return "R" if re.match(r"MF\d+;", description) else "H"


def _states(link: str) -> tuple[str, ...]:
    """The logical state and the physical one."""
    return found.groups() if (found := _STATES.search(link)) else ("",)


@lru_cache(maxsize=256)
def _status(link: str, could_be: str) -> str:
    width, speed = _width_and_speed(link)
    best_width, best_speed = _width_and_speed(could_be)
    best = f"{best_width or width}x{best_speed or speed}" if best_width or best_speed else ""
    state = _states(link)[0]
    return f"{width}x{speed}|{best}|{'' if state == 'Active' else state}"


def _width_and_speed(text: str) -> tuple[str, str]:
    width, speed = _WIDTH.search(text), _SPEED.search(text)
    return width[1] if width else "", _GENERATIONS.get(speed[1], speed[0]) if speed else ""
