"""Inventory `slurm`: the nodes that Slurm knows, whatever their state."""

import re
import shutil
import textwrap
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gitopsgen.discovery.clients import scontrol_records
from gitopsgen.discovery.clients.command import INSTALL_OR_SAVE
from gitopsgen.discovery.context import Context, Inventory, Reply
from gitopsgen.discovery.inventories import typed_list
from gitopsgen.errors import DiscoveryError, suggestion
from gitopsgen.formats import hostlist, names
from gitopsgen.formats.text import check_lines, is_prompt
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.inventories import SlurmInventory

# --all shows hidden partitions, and a format without widths cuts no name short.
SINFO = ("sinfo", "--all", "--format=%N %R")

_NODE_COLUMNS = ("NODELIST", "HOSTNAMES")
_SAVE_AGAIN = "Save the output of `sinfo --all -o '%N %R'`."
_HEADING = re.compile(r"\b(NODELIST|HOSTNAMES)\b")
_LONE_HEADING = re.compile(rf"^[ \t]*{_HEADING.pattern}[ \t]*$", re.MULTILINE)
# The first line of --long and of --clusters.
_PREAMBLE = re.compile(r"\s*(CLUSTER: |\w{3} \w{3} +\d+ \d\d:\d\d:\d\d \d{4})")


@dataclass
class _Listing:
    partitions: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """Nodes that are in none are under the empty name."""
    instances: dict[str, str] = field(default_factory=dict)
    """Each node's InstanceId, where Slurm has one."""
    guessed: set[str] = field(default_factory=set)
    """Words that were taken for partitions with no heading to say so."""
    findings: list[Finding] = field(default_factory=list)


def read(options: SlurmInventory, context: Context) -> Inventory:
    listing = _ask(options, context, INSTALL_OR_SAVE)
    partitions, findings = dict(listing.partitions), listing.findings
    require_partitions(options.partitions, partitions, context.cluster.where("inventory", "partitions"))
    # Where no partition has two nodes, nothing shows that these words are partitions.
    if listing.guessed and not options.partitions and all(len(partitions[name]) < 2 for name in listing.guessed):
        message = f"the inventory takes these for partitions, not nodes: {hostlist.brief(listing.guessed)}"
        findings.append(Finding("guessed", f"{message}. {typed_list.ADVICE.rstrip('.')}"))
    chosen = {node for name in options.partitions or partitions for node in partitions[name]}
    # An id that two nodes have says nothing.
    uses = Counter(listing.instances.values())
    return Inventory(
        nodes=tuple(sorted(chosen, key=names.natural)),
        instances={key: node for node, key in listing.instances.items() if node in chosen and uses[key] == 1},
        partitions=partitions,
        findings=tuple(findings),
    )


def read_partitions(context: Context) -> dict[str, set[str]]:
    """For an output that names a partition, where the inventory is not Slurm's."""
    advice = 'Install it, use `inventory: {source: slurm}` with "file" or "command", or give the topology "nodes".'
    return dict(_ask(SlurmInventory(source="slurm"), context, advice).partitions)


def require_partitions(wanted: Iterable[str], shown: Collection[str], where: str) -> None:
    for name in wanted:
        if name not in shown:
            raise DiscoveryError(f'{where}: sinfo shows no partition "{name}"{suggestion(name, filter(None, shown))}')


def _ask(options: SlurmInventory, context: Context, advice: str) -> _Listing:
    listing = _Listing()
    for reply in context.replies(options, SINFO, advice):
        check_lines(reply.text, reply.name)
        _add(reply, listing)
    if not options.file and not options.command:
        # The scontrol of the same installation, since a site may wrap sinfo to reach another machine.
        scontrol = str(Path(shutil.which(SINFO[0]) or SINFO[0]).with_name("scontrol"))
        try:
            for arguments in (scontrol_records.PARTITIONS, scontrol_records.NODES):
                (reply,) = context.replies(options, (scontrol, *arguments), "Install it beside sinfo.")
                _add(reply, listing)
        except DiscoveryError as error:
            message = "the inventory may lack FUTURE nodes, powered-down CLOUD nodes and nodes in no partition"
            listing.findings.append(Finding("incomplete", f"{message}, which sinfo hides: {error.problems[0]}"))
    return listing


def _add(reply: Reply, listing: _Listing) -> None:
    text = textwrap.dedent("\n".join("" if _is_no_row(line) else line for line in reply.text.split("\n")))
    budget = hostlist.Budget()
    if scontrol_records.is_scontrol(text):
        for where, hosts, partitions, instance in scontrol_records.records(text, reply.name):
            nodes = _nodes({"NODELIST": hosts}, where, budget)
            for partition in partitions:
                listing.partitions[partition].update(nodes)
            listing.instances |= dict.fromkeys(nodes if instance else (), instance.lower())
        return
    # Under a heading of one column there may be a typed list too.
    text = _LONE_HEADING.sub("", text)
    has_heading = _HEADING.search(text) is not None
    guesses = []
    for where, row in _rows(text if has_heading else typed_list.tidied(text, reply.name), reply.name, has_heading):
        partition, nodes = row.get("PARTITION", "").rstrip("*"), _nodes(row, where, budget)
        listing.partitions[partition].update(nodes)
        if not has_heading and len(row) == 2 and nodes and not row["PARTITION"].endswith("*"):
            guesses.append((where, partition, nodes))
    typed_list.check_partitions(guesses)
    listing.guessed.update(partition for _, partition, _ in guesses)


def _rows(text: str, name: str, has_heading: bool) -> Iterator[tuple[str, dict[str, str]]]:
    """The heading says which column is which. Without one, a row is `NODES [PARTITION]` or one of sinfo's own forms."""
    columns: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        where = f"{name}:{number}"
        if _HEADING.search(line):
            columns = _columns(line, where)
        elif line.strip() and (columns or not has_heading):
            yield where, _row(line, columns or _usual_columns(_cells(line), where), where, headed=has_heading)


def _is_no_row(line: str) -> bool:
    # A state may end in `#` or `$`, so `n1|idle#` looks like a prompt. So may a list of names with a slip in it.
    prompt = is_prompt(line) and not re.search("[|,]", line.split()[0])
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
        raise DiscoveryError(f'{where}: "{bad[:60]}" is not a node name. Correct it, or save Slurm\'s output again.')
    count = row.get("NODES") or row.get("NODES(A/I/O/T)", "").rpartition("/")[2]
    if re.fullmatch("[0-9]{1,9}", count) and len(nodes) < int(count):
        raise DiscoveryError(f"{where}: this row is cut short: it names {len(nodes)} of {count} nodes. {_SAVE_AGAIN}")
    return nodes


def _usual_columns(words: list[str], where: str) -> list[str]:
    if len(words) == 2 and (words[0].endswith("*") or re.search(r"[\[,]", words[1])):
        raise DiscoveryError(f"{where}: with no heading, the nodes must come before the partition. {typed_list.ADVICE}")
    if len(words) <= 2:
        return ["NODELIST", "PARTITION"]
    if words[1].isdigit() and (len(words) == 4 or len(words) >= 11):
        return ["NODELIST", "NODES", "PARTITION"]
    if len(words) in (5, 6) and words[3].isdigit():
        return ["PARTITION", "AVAIL", "TIMELIMIT", "NODES", "STATE", "NODELIST"]
    if len(words) in (4, 5) and words[3].count("/") == 3:
        return ["PARTITION", "AVAIL", "TIMELIMIT", "NODES(A/I/O/T)", "NODELIST"]
    raise DiscoveryError(f"{where}: cannot tell which column holds the nodes. {typed_list.ADVICE}")
