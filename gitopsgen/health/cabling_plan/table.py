"""A cabling plan as CSV. One reader knows our own table, the Cable Validation Tool's and NetBox's by their headings."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from gitopsgen.errors import InputError
from gitopsgen.formats.text import check_lines, escaped

MAX_PLAN_BYTES = 128 * 1024**2
HEADINGS = ("A-Node Name", "A-Type", "A-Port", "Z-Node Name", "Z-Type", "Z-Port", "Rate", "State")
UNNAMED = "(unnamed)"
"""Stands for a device that gives no name."""

# For each form, the headings of one end's device, port and type, and then the other end's.
_FORMS = (
    ("anodename", "aport", "atype", "znodename", "zport", "ztype"),
    ("anode", "aport", "atype", "znode", "zport", "ztype"),
    ("sideadevice", "sideaname", "sideatype", "sidebdevice", "sidebname", "sidebtype"),
    ("devicea", "terminationa", "", "deviceb", "terminationb", ""),
    ("sidea", "terminationa", "", "sideb", "terminationb", ""),  # NetBox's export before 3.3.
)
_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 50
_MAY_BE_HEADINGS = re.compile("port|side|termination", re.IGNORECASE)
# A first cell such as `#12` is a cable's label, and `#REF!` a spreadsheet's broken name.
_COMMENT = re.compile(r"#(?![0-9]+$|[A-Z/0]+[!?]$|N/A$)")
_BROKEN_CELL = re.compile(r"^#([A-Z/0]+[!?]|N/A)$|[\x00-\x08\x0e-\x1f]")
_PANEL_PORTS = ("dcim.frontport", "dcim.rearport")
_NOT_A_NETWORK = ("dcim.power", "dcim.console", "circuits.")
# A spreadsheet runs a cell that starts with one of these signs. An apostrophe before it keeps it text.
# It also keeps a name that starts with # from passing for a comment.
_FORMULA = re.compile(r"""'*[\s"]*[=+\-@#]""")
_NUMBER = re.compile(r"(?:p|port ?)?0*([0-9]{1,4})(?:[.,]0+)?", re.IGNORECASE)


class PlannedEnd(NamedTuple):
    """An empty device may be any, as behind a patch panel. So may an empty port."""

    device: str
    port: str
    kind: str = ""
    """What the plan calls the device or the port, in lower case."""


class PlannedCable(NamedTuple):
    line: int
    ends: tuple[PlannedEnd, PlannedEnd]


class _Columns(NamedTuple):
    device: int
    port: int
    type: int | None = None


class _Layout(NamedTuple):
    ends: tuple[_Columns, _Columns]
    headings: list[str]

    @property
    def is_export(self) -> bool:
        return "terminationa" in self.headings


def parse_plan(text: str, name: str) -> list[PlannedCable]:
    check_lines(text, name)
    cables: list[PlannedCable] = []
    problems: list[str] = []
    taken: dict[tuple[str, str], PlannedCable] = {}
    for line, cells, layout in _rows(text, name):
        one, other = _end(cells, layout.ends[0]), _end(cells, layout.ends[1])
        if one.kind.startswith(_NOT_A_NETWORK) or other.kind.startswith(_NOT_A_NETWORK):
            continue
        if problem := _problem(one, other, layout):
            problems.append(f"{name}:{line}: {problem}")
        # A row with one end only lists a port that is left free.
        elif one.device and other.device:
            cable = PlannedCable(line, (_seen_through(one), _seen_through(other)))
            # The two ports of an older adapter have one name, so a host's may stand in several rows.
            # In NetBox's export, so may the name that a panel's front port shares with its rear port.
            for end in (end for end in cable.ends if end.port and end.kind != "host" and not layout.is_export):
                earlier = taken.setdefault((end.device.lower(), port_key(end.port)), cable)
                if earlier is not cable:
                    if _spelling(earlier) != _spelling(cable):
                        problems.append(
                            f"{name}:{line}: {escaped(end.device)} port {escaped(end.port)} already has another "
                            f"cable, on line {earlier.line}. Correct one of the two rows."
                        )
                    break
            else:
                cables.append(cable)
    if problems:
        raise InputError(*problems)
    if not cables:
        raise InputError(f"{name}: it has headings but no cable. Save the sheet that lists the links.")
    return cables


@lru_cache(maxsize=4096)
def port_key(port: str) -> str:
    """One spelling for `7`, `07`, `P7`, `Port 7` and a spreadsheet's `7.0`."""
    return number[1] if (number := _NUMBER.fullmatch(port)) else port.lower()


def as_csv(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    safe = ([_as_text(cell) for cell in row] for row in rows)
    csv.writer(text, lineterminator="\n").writerows([HEADINGS, *safe])
    return text.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet that is set to semicolons starts a new cell, and so perhaps a formula, at each of them."""
    return ";".join(f"'{part}" if _FORMULA.match(part) else part for part in cell.split(";"))


def _from_text(cell: str) -> str:
    if "'" not in cell:
        return cell
    return ";".join(part.removeprefix("'") if _FORMULA.match(part) else part for part in cell.split(";"))


def _rows(text: str, name: str) -> Iterator[tuple[int, list[str], _Layout]]:
    """The rows below headings. Sheets that were pasted below one another each bring their own."""
    lines = text.replace("\xa0", " ").replace("\ufeff", "").split("\n")
    start, delimiter, layout = _first_headings(lines, name)
    reader = csv.reader((f"{line}\n" for line in lines[start:]), delimiter=delimiter, skipinitialspace=True)
    line = start + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            filled = [cell for cell in cells if cell]
            if any("\n" in cell and cell.count(delimiter) >= len(layout.headings) - 1 for cell in row):
                raise InputError(f"{name}:{line}: a quotation mark opens here and takes in the next rows. Close it.")
            if headings := _layout(cells):
                layout = headings
            elif len(filled) == 1 and any(filled[0].count(other) >= 3 for other in _DELIMITERS):
                raise InputError(f"{name}:{line}: this row is not separated as the headings are. Save the sheet again.")
            # One cell alone is a title or a remark.
            elif len(filled) > 1 and not _COMMENT.match(cells[0]):
                if len(cells) <= max(max(end.device, end.port) for end in layout.ends):
                    raise InputError(f"{name}:{line}: this row is cut short: it has fewer cells than the headings.")
                yield line, cells, layout
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}:{line}: this is not CSV ({error}). Check its quotation marks.") from None


def _first_headings(lines: Sequence[str], name: str) -> tuple[int, str, _Layout]:
    for index, line in enumerate(lines[:_MOST_TITLE_LINES]):
        for delimiter in _DELIMITERS:
            if layout := _layout(next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])):
                return index, delimiter, layout
    raise InputError(
        f"{name}:1: no row has the headings of a cabling plan. They are A-Node Name, A-Port, Z-Node Name and Z-Port; "
        "or Name, HCA/Port, Name and Port; or NetBox's side_a_device, side_a_name, side_b_device and side_b_name; "
        "or its Device A, Termination A, Device B and Termination B, which its export has under All Data."
    )


def _layout(cells: Sequence[str]) -> _Layout | None:
    if not _MAY_BE_HEADINGS.search("\n".join(cells)):
        return None
    words = [re.sub(r"[^a-z0-9]", "", cell.lower()) for cell in cells]
    for form in _FORMS:
        if all(word in words for word in form[:2] + form[3:5]):
            one, other = (
                _Columns(words.index(device), words.index(port), words.index(kind) if kind and kind in words else None)
                for device, port, kind in (form[:3], form[3:])
            )
            return _Layout((one, other), words)
    # The InfiniBand sheet repeats its headings. NVIDIA's example even has "Name" over the second "U".
    ports = [index for index, word in enumerate(words) if word in ("hcaport", "port")]
    names = [index for index, word in enumerate(words) if word == "name"]
    if len(ports) == 2 and names and names[0] < ports[0] and any(ports[0] < index < ports[1] for index in names):
        one, other = (_Columns(max(index for index in names if index < port), port) for port in ports)
        return _Layout((one, other), words)
    return None


def _end(cells: Sequence[str], columns: _Columns) -> PlannedEnd:
    kind = cells[columns.type].lower() if columns.type is not None and columns.type < len(cells) else ""
    return PlannedEnd(_from_text(cells[columns.device]), _from_text(cells[columns.port]), kind)


def _problem(one: PlannedEnd, other: PlannedEnd, layout: _Layout) -> str | None:
    if broken := next((cell for cell in (*one[:2], *other[:2]) if _BROKEN_CELL.search(cell)), None):
        return f'"{escaped(broken[:80])}" is no name: it is a spreadsheet\'s error, or holds a control character.'
    if layout.is_export:
        if "," in "".join((*one, *other)) and one.device and other.device:
            return (
                "an end of this cable has several terminations, and NetBox's export does not say which leads where. "
                "Give each link a row of its own, or leave the row out."
            )
        # A power feed or a circuit has no device.
        return None
    if nameless := next((end for end in (one, other) if end.port and not end.device), None):
        return f"port {escaped(nameless.port)} has no device's name. Fill it in; merged cells are saved as empty ones."
    return None


def _seen_through(end: PlannedEnd) -> PlannedEnd:
    """No scan sees a patch panel, and the table does not say where a cable goes on from there."""
    return PlannedEnd("", "") if end.kind in _PANEL_PORTS or end.device == UNNAMED else end


def _spelling(cable: PlannedCable) -> set[tuple[str, str]]:
    return {(end.device.lower(), port_key(end.port)) for end in cable.ends}
