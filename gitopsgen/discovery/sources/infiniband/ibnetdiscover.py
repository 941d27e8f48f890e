"""Reads what ibnetdiscover prints: records (plain, -g, -f) or the port list (-p)."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from operator import itemgetter
from typing import NamedTuple

from gitopsgen.discovery.context import Reply
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats.text import line_at, one_line
from gitopsgen.model.cabling import DownPort

MAX_SCANS = 64


class Port(NamedTuple):
    """A switch's port, and what is at the other end. Ids are a letter (S, H or R), a dash and 16 hex digits."""

    number: str
    peer: str
    peer_port: str
    peer_port_guid: str
    peer_description: str
    """Use this and the GUID only for an adapter. For a switch they may be None, and its own record has them."""
    rate: str = ""
    """Width and speed, as in 4xHDR. iblinkinfo adds what they could be and the state: 1xHDR|4xHDR|Armed."""


@dataclass(frozen=True)
class Switch:
    """Its ports are kept by column, since an object for each would take most of a large run's time and memory."""

    description: str
    system: str = ""
    numbers: Sequence[str] = ()
    peers: Sequence[str] = ()
    peer_ports: Sequence[str] = ()
    peer_port_guids: Sequence[str] = ()
    peer_descriptions: Sequence[str] = ()
    rates: Sequence[str] = ()

    @classmethod
    def of(cls, description: str, system: str, ports: Iterable[Port]) -> "Switch":
        return cls(description, system, *zip(*ports, strict=True))

    def rows(self) -> Iterator[tuple[str, str, str, str, str, str]]:
        """The fields of each port."""
        columns = self.numbers, self.peers, self.peer_ports, self.peer_port_guids, self.peer_descriptions, self.rates
        return zip(*columns, strict=True)

    @property
    def ports(self) -> list[Port]:
        return list(map(Port._make, self.rows()))


class _Record(NamedTuple):
    """Where a node's lines are in the text. A few of them come before its heading."""

    start: int
    heading: re.Match[str]
    end: int


@dataclass
class Scan:
    switches: dict[str, Switch]
    gaps: list[str]
    """The signs that the scan is incomplete, each with its place."""
    down_ports: list[DownPort] = field(default_factory=list)


# Each starts at a line break, so that the search can skip from line to line. Pasting turns tabs into any or no space.
_RECORD = re.compile(r'\n[ \t]*+(?:Switch|Ca|Rt|\?\?\?)[ \t]*+\d++[ \t]*+"([^"\n]++)"(.*)')
# A broken line matches too, with no peer. `(?:x|)` is quicker than `(?:x)?`.
_PORT = re.compile(
    r'\n[ \t]*+\[(\d+)\](?:[^"\n]*+"([^"\n]++)"\[(\d+)\]'
    r'(?:\[ext \d+\]|) ?(?:\((\w+)\)|)[^"\n]*+(?:"(.*)"|(?!"))'
    r'(?:[^"\n]*?(\d++x[A-Z]DR\d*+)|)|)'
)
# The same line exactly as ibnetdiscover prints it, which takes half the time. Only an adapter has the last two fields.
_UNTOUCHED_PORT = re.compile(
    r'\n\[([0-9]++)\]\t"(S[^"]++|H[^"]++(?="\[[0-9]++\]\())"\[([0-9]++)\](?:\t|\(([0-9a-f]++)\) \t\t# "(.*)").*+'
)
_UNTOUCHED_RATE = re.compile(r'" lid [0-9]++ ([0-9]++x[A-Z]DR[0-9]*+)')
_HEADER = "# Topology file: generated"
_SYSTEM = re.compile(r"sysimgguid=0x0*([0-9a-fA-F]+)")
_END = r"(SW|CA|RT|\?\?)[ \t]+\d+[ \t]+(\d{1,3})[ \t]+0x([0-9a-fA-F]{16})"
_LISTED_PORT = re.compile(rf"[ \t]*{_END}[^\n'(]*?(?: - {_END}[ \t]*\( *'(.*?)' - '(.*)' *\)|'(.*)')[ \t]*")
_LISTED_START = re.compile(r"^[ \t]*(?:SW|CA|RT)[ \t]+\d.*", re.MULTILINE)
_LETTERS = {"SW": "S", "CA": "H", "RT": "R", "??": "?"}
_RATE = re.compile(r"(\dx(?:[A-Z]DR|\?\?\?)|\?\?[A-Z?]{3})[^\"]*$")
_COMPLAINTS = ("bad status", "timed out")
_COMPLAINERS = ("ibwarn:", "iberror:", "ibpanic:", ".c:")
# One search for the colons spares nearly every dump a search for each of those.
_ANY_COMPLAINER = re.compile(f":(?<=[{''.join(word[-2] for word in _COMPLAINERS)}]:)")
_FAILURE = re.compile(r"bad status|timed out|timeout|fail|iberror|ibpanic", re.IGNORECASE)
# Attributes from 0xff00 up are vendors' own. They add detail to a port, and the scan goes on through it without them.
_VENDOR_ATTRIBUTE = re.compile(r"\bAttr 0xff[0-9a-f]{2}\b", re.IGNORECASE)
# A description may hold any words.
_DESCRIBES = re.compile(r"""\s*(#|\[\d|Switch|Ca|Rt|SW|CA|RT|DR path|0x|\d+ +\d+\[).*["']|\s*(Switch|CA|Router):""")


def parse_all(reply: Reply) -> list[Scan]:
    """A loop over a host's adapters prints one scan after another, and they may be of different fabrics."""
    starts, at = [0], reply.text.find(_HEADER)
    while len(starts) <= MAX_SCANS and (at := reply.text.find(_HEADER, at + 1)) >= 0:
        starts.append(at)
    if len(starts) > MAX_SCANS:
        raise DiscoveryError(f"{reply.name}: it holds more scans than the limit of {MAX_SCANS}")
    scans = []
    for start, end in pairwise([*starts, len(reply.text)]):
        # Blank lines stand in for the earlier scans, so that messages give the file's own line numbers.
        text = "\n" * reply.text.count("\n", 0, start) + reply.text[start:end]
        scans.append(parse(Reply(reply.name, text, "" if start else reply.warnings)))
    return scans


def parse(reply: Reply) -> Scan:
    text = _padded(reply.text.replace("\xa0", " "))
    scan = _parse_records(text, reply.name) if _RECORD.search(text) else _parse_port_list(text, reply.name)
    scan.gaps[:0] = failed_queries(reply)
    if not scan.switches:
        raise DiscoveryError(*scan.gaps[:1], _no_switch(reply))
    return scan


def failed_queries(reply: Reply) -> list[str]:
    """The first of them, if there is one."""
    failures = [f"{reply.name}:{line}: {said}" for line, said in _failures(reply.text)]
    failures += [f"{reply.name}: {said}" for _, said in _failures(reply.warnings)]
    return failures[:1]


def _no_switch(reply: Reply) -> str:
    if not reply.text.strip():
        return f"{reply.name}:1: it is empty. Run ibnetdiscover again."
    if re.search(r"^(Switch|Ca)\s*: ", reply.text, re.MULTILINE):
        return f"{reply.name}:1: this lists nodes and no cables. Run ibnetdiscover without -l, -H, -S or -R."
    return (
        f"{reply.name}:1: there is no switch in it. Either this is not ibnetdiscover's output or iblinkinfo's, the "
        "scan is cut short, or the host that ran it is off the fabric or cabled straight to another host."
    )


def _failures(text: str) -> Iterator[tuple[int, str]]:
    for complaint in _COMPLAINTS + (_COMPLAINERS if _ANY_COMPLAINER.search(text) else ()):
        at = text.find(complaint)
        while at >= 0:
            end = text.find("\n", at) % (len(text) + 1)
            line = text[text.rfind("\n", 0, at) + 1 : end]
            if _FAILURE.search(line) and not _DESCRIBES.match(line) and not _VENDOR_ATTRIBUTE.search(line):
                said = one_line(line.strip())[:200]
                yield line_at(text, at), f'the scan is incomplete: a query failed or timed out ("{said}")'
                return
            at = text.find(complaint, end)


def _padded(text: str) -> str:
    """Patterns start at a line break, so the first line needs one too. A comment does not, which spares a copy."""
    return text if text.startswith("#") else "\n" + text


def _padded_line(text: str, offset: int) -> int:
    return line_at(text, offset) + text.startswith("#")


def _parse_records(text: str, name: str) -> Scan:
    """Cables are read from the switches' records, where --node-name-map also renames adapters."""
    ids, records, last = _records(text)
    switches: dict[str, Switch] = {}
    gaps: list[str] = []
    lost: set[str] = set()
    # Most switches use the same port numbers as many others, and one copy of those saves much memory.
    numberings: dict[tuple[str, ...], tuple[str, ...]] = {}
    for key, (start, heading, end) in records.items():
        if not (columns := _untouched_ports(text[heading.end() : end], ids)):
            columns, broken = _ports(text, heading.end(), end)
            columns[1] = [ids.get(peer, peer) for peer in columns[1]]
            lost.update(peer for peer in columns[1] if peer not in ids)
            if broken is not None and not gaps:
                where = f"{name}:{_padded_line(text, broken)}"
                gaps.append(f"{where}: this line is cut or wrapped; the scan is incomplete")
        numbers, peers, peer_ports, guids, descriptions, rates = columns
        numbers, peer_ports = tuple(numbers), tuple(peer_ports)
        switches[key] = Switch(
            heading[2].partition('"')[2].rpartition('"')[0],
            "".join(_SYSTEM.findall(text, max(start, heading.start() - 300), heading.start())[-1:]),
            numberings.setdefault(numbers, numbers),
            peers,
            numberings.setdefault(peer_ports, peer_ports),
            guids,
            descriptions,
            rates,
        )

    if lost:
        first = next(port for port in _PORT.finditer(text) if port[2] in lost)
        where = f"{name}:{_padded_line(text, first.start())}"
        gaps.append(f"{where}: a cable leads to {first[2]}, which has no record; the scan is cut short and incomplete")
    elif cut := _cut_in_last_record(text, last, switches):
        gaps.append(f"{name}:{_padded_line(text, len(text.rstrip())) - 1}: {cut}; the scan is cut short and incomplete")
    return Scan(switches, gaps)


def _records(text: str) -> tuple[dict[str, str], dict[str, _Record], re.Match[str]]:
    """The one copy of each id that has a record, the first record of each switch, and the last heading of all."""
    ids, records = {}, {}
    headings = _RECORD.finditer(text)
    earlier, heading = None, next(headings)
    for following in chain(headings, [None]):
        key = heading[1]
        ids[key] = key
        if key[0] == "S" and key not in records:
            end = following.start() if following else len(text)
            records[key] = _Record(earlier.end() if earlier else 0, heading, end)
        earlier, heading = heading, following or heading
    return ids, records, heading


def _ports(text: str, start: int, end: int) -> tuple[list[Sequence[str]], int | None]:
    """The fields of a record's port lines by column, and where the first broken one is."""
    found = _PORT.findall(text, start, end)
    ports = list(filter(itemgetter(1), found))
    broken = (port.start() for port in _PORT.finditer(text, start, end) if not port[2])
    return list(zip(*ports, strict=True)) or [()] * 6, None if len(ports) == len(found) else next(broken)


def _untouched_ports(lines: str, ids: dict[str, str]) -> list[Sequence[str]]:
    """The same columns in half the time, unless a line is not as ibnetdiscover prints it, or a peer has no record."""
    pieces = _UNTOUCHED_PORT.split(lines)  # What stands between the lines, and after it each line's five fields.
    between, numbers, peers, peer_ports, guids, descriptions = [pieces[column::6] for column in range(6)]
    rates = _rates(lines, len(peers))
    if not peers or "[" in "".join(between) or len(rates) != len(peers):
        return []
    try:
        # One copy of each id makes every later look-up quicker.
        return [numbers, list(map(ids.__getitem__, peers)), peer_ports, guids, descriptions, rates]
    except KeyError:
        return []


def _rates(lines: str, ports: int) -> tuple[str, ...]:
    """Most switches run every link at one rate, and counting that is far quicker than reading each."""
    first = _UNTOUCHED_RATE.search(lines)
    if first and lines.count(f" {first[1]}\n") == ports:
        return (first[1],) * ports
    return tuple(map(sys.intern, _UNTOUCHED_RATE.findall(lines)))


def _cut_in_last_record(text: str, last: re.Match[str], switches: dict[str, Switch]) -> str | None:
    """Every cable is listed from both ends, so the other records say what the last one must hold."""
    tail = text[last.end() :]
    listed = _PORT.findall(tail)
    if last[1] in switches and not listed:
        return f"the record of {last[1]} has no port"
    neighbours = (switch for switch in switches.values() if last[1] in switch.peers)
    expected = {port.peer_port for switch in neighbours for port in switch.ports if port.peer == last[1]}
    # With adapters listed first, only they may tell of a switch's last ports, or of whole switches.
    ends = {(port[2], port[3]) for port in _PORT.finditer(text) if port[2]} if last[1] in switches else set()
    expected |= {number for peer, number in ends if peer == last[1]}
    if missing := expected - {port[0] for port in listed if port[1]}:
        return f"the record of {last[1]} ends before port {min(missing, key=int)}"
    if lost := {peer for peer, _ in ends if peer[0] == "S"} - {*switches}:
        return f"{min(lost)} has no record"
    first, final_line = _PORT.search(text), tail.rstrip().rpartition("\n")[2]
    shows_rates = first and _RATE.search(text[first.start() + 1 : first.start() + 400].partition("\n")[0])
    if shows_rates and _PORT.match("\n" + final_line) and not _RATE.search(final_line):
        return "the last line stops midway"
    return None


def _parse_port_list(text: str, name: str) -> Scan:
    descriptions: dict[str, str] = {}
    ports: defaultdict[str, list[Port]] = defaultdict(list)
    gaps, down = [], []
    ends: dict[tuple[str, str], tuple[tuple[str, str], int]] = {}
    numbers: dict[str, list[int]] = {}
    node = ""
    for line in _LISTED_START.finditer(text):
        found = _LISTED_PORT.fullmatch(line[0])
        if not found:
            gaps.append(
                f"{name}:{_padded_line(text, line.start()) - 1}: this line is cut short, so the scan is incomplete"
            )
            break
        kind, number, guid, peer_kind, peer_number, peer_guid, description, peer_description, alone = found.groups()
        node = f"{_LETTERS[kind]}-{guid.lower()}"
        if kind == "SW":
            if not peer_kind and number != "0":
                down.append(DownPort(node, number))
            descriptions.setdefault(node, description or alone or "")
            numbers.setdefault(node, []).append(int(number))
        if peer_kind:
            peer = f"{_LETTERS[peer_kind]}-{peer_guid.lower()}"
            if kind == "SW" and (node, number) not in ends:
                rate = "".join(line[0][found.end(3) : found.start(4)].split()).rstrip("-")
                ports[node].append(Port(number, peer, peer_number, peer_guid, peer_description, rate))
            ends[node, number] = ((peer, peer_number), line.start())
    for (peer, peer_number), offset in ends.values():
        if (peer, peer_number) not in ends:
            gaps.append(
                f"{name}:{_padded_line(text, offset) - 1}: a cable leads to {peer} port {peer_number}, "
                "which has no line; the scan is cut short and incomplete"
            )
            break
    # A switch's ports count down to 1, cabled or not. The lost ones may be all that led to the rest of the fabric.
    if node in numbers and 1 < numbers[node][-1] == min(numbers[node]):
        where = f"{name}:{_padded_line(text, len(text.rstrip())) - 1}"
        gaps.append(f"{where}: the ports of {node} stop at {numbers[node][-1]}; the scan is cut short and incomplete")
    return Scan({key: Switch.of(description, "", ports[key]) for key, description in descriptions.items()}, gaps, down)
