"""Inventory `slurm`: the nodes that sinfo lists, whatever their state."""

from collections import defaultdict
from collections.abc import Iterator

from gitopsgen.discovery.context import Context, Inventory, Reply
from gitopsgen.errors import DiscoveryError, suggestion
from gitopsgen.formats import hostlist, names
from gitopsgen.formats.text import is_prompt
from gitopsgen.model.sources import SlurmInventory

# --all shows hidden partitions, and a format without widths cuts no name short.
SINFO = ("sinfo", "--all", "--format=%N %R")

_NODE_COLUMNS = ("NODELIST", "HOSTNAMES")


def read(options: SlurmInventory, context: Context) -> Inventory:
    partitions: defaultdict[str, set[str]] = defaultdict(set)
    for reply in context.replies(options, SINFO):
        for partition, nodes in _rows(reply):
            partitions[partition].update(nodes)
    for wanted in options.partitions:
        if wanted not in partitions:
            raise DiscoveryError(
                f'{context.cluster.where("inventory", "partitions")}: sinfo shows no partition "{wanted}"'
                + suggestion(wanted, filter(None, partitions))
            )
    nodes_listed = {node for name in options.partitions or partitions for node in partitions[name]}
    return Inventory(tuple(sorted(nodes_listed, key=names.natural)))


def _rows(reply: Reply) -> Iterator[tuple[str, list[str]]]:
    """The heading says which column is which. Without one, a row is `NODES [PARTITION]` or sinfo's default."""
    lines = [
        (number, line.replace("|", " ").split())
        for number, line in enumerate(reply.text.split("\n"), 1)
        if line.strip() and not line.lstrip().startswith("#") and not is_prompt(line)
    ]
    heading = next((at for at, (_, words) in enumerate(lines) if set(words) & set(_NODE_COLUMNS)), None)
    columns = [] if heading is None else lines[heading][1]
    for number, words in lines[0 if heading is None else heading + 1 :]:
        where = f"{reply.name}:{number}"
        row = dict(zip(columns or _usual_columns(words, where), words, strict=False))
        if row.get("NODES") == "0":
            yield row.get("PARTITION", "").rstrip("*"), []
            continue
        listed = next((row[column] for column in _NODE_COLUMNS if column in row), None)
        if listed is None or (columns and len(words) < len(columns) - 1):
            raise DiscoveryError(f"{where}: this row is cut short. Save `{' '.join(SINFO[:2])} -o '%N %R'` again.")
        if columns and len(words) < len(columns) and columns[0] in _NODE_COLUMNS:
            yield listed.rstrip("*"), []  # A partition with no nodes leaves the first column blank.
            continue
        try:
            nodes = hostlist.expand(listed)
        except hostlist.HostlistError as error:
            raise DiscoveryError(f"{where}: {error}") from None
        if bad := next((node for node in nodes if not names.is_host_name(node)), None):
            raise DiscoveryError(f'{where}: "{bad[:60]}" is not a node name. Is this the output of sinfo?')
        yield row.get("PARTITION", "").rstrip("*"), nodes


def _usual_columns(words: list[str], where: str) -> tuple[str, ...]:
    if len(words) <= 2:
        return ("NODELIST", "PARTITION")
    if len(words) == 4 and words[1].isdigit():
        return ("NODELIST", "NODES", "PARTITION", "STATE")
    if len(words) in (5, 6) and words[3].isdigit():
        return ("PARTITION", "AVAIL", "TIMELIMIT", "NODES", "STATE", "NODELIST")
    raise DiscoveryError(f"{where}: cannot tell which column holds the nodes. Save sinfo's output with its heading.")
