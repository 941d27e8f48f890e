"""Inventory `slurm`: the nodes that sinfo lists, whatever their state."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator

from gitopsgen.discovery.command import INSTALL_OR_SAVE
from gitopsgen.discovery.context import Context, Inventory, Reply
from gitopsgen.errors import DiscoveryError, suggestion
from gitopsgen.formats import hostlist, names
from gitopsgen.formats.text import is_prompt
from gitopsgen.model.sources import SlurmInventory

# --all shows hidden partitions, and a format without widths cuts no name short.
SINFO = ("sinfo", "--all", "--format=%N %R")

_NODE_COLUMNS = ("NODELIST", "HOSTNAMES")
_SAVE_AGAIN = "Save the output of `sinfo --all -o '%N %R'`."
_HEADING = re.compile(r"\b(NODELIST|HOSTNAMES)\b")
# The first line of --long and of --clusters.
_PREAMBLE = re.compile(r"\s*(CLUSTER: |\w{3} \w{3} +\d+ \d\d:\d\d:\d\d \d{4})")


def read(options: SlurmInventory, context: Context) -> Inventory:
    partitions = read_partitions(options, context)
    for wanted in options.partitions:
        if wanted not in partitions:
            raise DiscoveryError(
                f'{context.cluster.where("inventory", "partitions")}: sinfo shows no partition "{wanted}"'
                + suggestion(wanted, filter(None, partitions))
            )
    nodes_listed = {node for name in options.partitions or partitions for node in partitions[name]}
    return Inventory(tuple(sorted(nodes_listed, key=names.natural)), partitions=partitions)


def read_partitions(options: SlurmInventory, context: Context, advice: str = INSTALL_OR_SAVE) -> dict[str, set[str]]:
    partitions: defaultdict[str, set[str]] = defaultdict(set)
    for reply in context.replies(options, SINFO, advice):
        for partition, nodes in _rows(reply):
            partitions[partition].update(nodes)
    return dict(partitions)


def _rows(reply: Reply) -> Iterator[tuple[str, list[str]]]:
    """The heading says which column is which. Without one, a row is `NODES [PARTITION]` or one of sinfo's own forms."""
    kept = ("" if _is_no_row(line) else line for line in reply.text.split("\n"))
    text = textwrap.dedent("\n".join(kept))
    has_heading = _HEADING.search(text) is not None
    columns: list[str] = []
    budget = hostlist.Budget()
    for number, line in enumerate(text.split("\n"), 1):
        where = f"{reply.name}:{number}"
        if _HEADING.search(line):
            columns = _columns(line, where)
        elif line.strip() and (columns or not has_heading):
            row = _row(line, columns or _usual_columns(_cells(line), where), where, headed=has_heading)
            yield row.get("PARTITION", "").rstrip("*"), _nodes(row, where, budget)


def _is_no_row(line: str) -> bool:
    # A state may end in `#` or `$`, so `n1|idle#` looks like a prompt.
    prompt = is_prompt(line) and "|" not in line.split()[0]
    return line.lstrip().startswith("#") or prompt or _PREAMBLE.match(line) is not None


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("|")] if "|" in line else line.split()


def _columns(heading: str, where: str) -> list[str]:
    columns = _cells(heading)
    if not set(columns) & set(_NODE_COLUMNS):
        raise DiscoveryError(f"{where}: columns must be parted by spaces or by |. {_SAVE_AGAIN}")
    if columns[0] == "REASON" and "TIMESTAMP" in columns:
        raise DiscoveryError(f"{where}: `sinfo -R` lists only the nodes that are out of service. {_SAVE_AGAIN}")
    return columns


def _row(line: str, columns: list[str], where: str, *, headed: bool) -> dict[str, str]:
    cells = _cells(line)
    if "|" not in line:
        # A partition with no nodes leaves their column blank.
        if columns[0] in _NODE_COLUMNS and line[0].isspace() and len(cells) < len(columns):
            cells.insert(0, "")
        elif columns[-1] in _NODE_COLUMNS and len(cells) == len(columns) - 1:
            cells.append("")
        # A reason is the one cell that may hold spaces.
        if "REASON" in columns and (extra := len(cells) - len(columns)) > 0:
            del cells[columns.index("REASON") : columns.index("REASON") + extra]
    if headed and len(cells) < len(columns):
        raise DiscoveryError(f"{where}: this row is cut short, or a name overran its column. {_SAVE_AGAIN}")
    return dict(zip(columns, cells, strict=False))


def _nodes(row: dict[str, str], where: str, budget: hostlist.Budget) -> list[str]:
    try:
        nodes = budget.expand(next((row[column] for column in _NODE_COLUMNS if column in row), ""))
    except hostlist.HostlistError as error:
        raise DiscoveryError(f"{where}: {error}") from None
    if bad := next((node for node in nodes if not names.is_host_name(node)), None):
        raise DiscoveryError(f'{where}: "{bad[:60]}" is not a node name. {_SAVE_AGAIN}')
    count = row.get("NODES") or row.get("NODES(A/I/O/T)", "").rpartition("/")[2]
    if re.fullmatch("[0-9]{1,9}", count) and len(nodes) < int(count):
        raise DiscoveryError(f"{where}: this row is cut short: it names {len(nodes)} of {count} nodes. {_SAVE_AGAIN}")
    return nodes


def _usual_columns(words: list[str], where: str) -> list[str]:
    if len(words) == 2 and (words[0].endswith("*") or re.search(r"[\[,]", words[1])):
        raise DiscoveryError(f"{where}: with no heading, the nodes must come before the partition. {_SAVE_AGAIN}")
    if len(words) <= 2:
        return ["NODELIST", "PARTITION"]
    if words[1].isdigit() and (len(words) == 4 or len(words) >= 11):
        return ["NODELIST", "NODES", "PARTITION"]
    if len(words) in (5, 6) and words[3].isdigit():
        return ["PARTITION", "AVAIL", "TIMELIMIT", "NODES", "STATE", "NODELIST"]
    if len(words) in (4, 5) and words[3].count("/") == 3:
        return ["PARTITION", "AVAIL", "TIMELIMIT", "NODES(A/I/O/T)", "NODELIST"]
    raise DiscoveryError(f"{where}: cannot tell which column holds the nodes. Save sinfo's output with its heading.")
