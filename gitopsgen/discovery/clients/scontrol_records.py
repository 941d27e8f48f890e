"""Reads what `scontrol show partitions` and `scontrol show nodes` print, with or without --oneliner."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitopsgen.errors import DiscoveryError

PARTITIONS = ("--all", "--oneliner", "show", "partitions")
NODES = ("--all", "--future", "--oneliner", "show", "nodes")
SAVE_AGAIN = f"Save the output of `scontrol {' '.join(PARTITIONS)}` and of `scontrol {' '.join(NODES)}`."

# The key that starts a record, and one that scontrol always prints for it and slurm.conf never has.
_KINDS = {"NodeName": "CPUTot", "PartitionName": "TotalNodes"}
_START = re.compile(r"^(NodeName|PartitionName)=", re.MULTILINE)
_PAIR = re.compile(r"(?<!\S)(\w+)=(\S*)")
# People write these values, so they may hold anything. They come after the keys that we need.
_FREE_TEXT = ("Reason", "Comment", "Extra")
_NOTHING = re.compile(r"No (nodes|partitions) in the system")


class Record(NamedTuple):
    where: str
    hostlist: str
    partitions: list[str]
    """With one empty name for a node that is in none."""
    instance: str = ""


def is_scontrol(text: str) -> bool:
    return _START.search(text) is not None


def records(text: str, name: str) -> Iterator[Record]:
    for where, lines in _blocks(text, name):
        values: dict[str, str] = {}
        for line in lines:
            has_free_text = False
            for key, value in _PAIR.findall(line):
                has_free_text |= key in _FREE_TEXT
                if value != "(null)" and (not has_free_text or key == "InstanceId"):
                    values.setdefault(key, value)
        kind = lines[0].partition("=")[0]
        if _KINDS[kind] not in values:
            raise DiscoveryError(f"{where}: this record is cut short, or it is a line of slurm.conf. {SAVE_AGAIN}")
        if kind == "PartitionName":
            yield Record(where, values.get("Nodes", ""), [values.get(kind, "")])
        else:
            partitions = values.get("Partitions", "").split(",")
            yield Record(where, values.get(kind, ""), partitions, values.get("InstanceId", ""))


def _blocks(text: str, name: str) -> list[tuple[str, list[str]]]:
    """A record goes on in indented lines."""
    blocks: list[tuple[str, list[str]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if _START.match(line):
            blocks.append((f"{name}:{number}", [line]))
        elif blocks and line[:1].isspace():
            blocks[-1][1].append(line)
        elif line.strip() and not _NOTHING.match(line):
            raise DiscoveryError(f"{name}:{number}: this is not scontrol's record of a node or partition. {SAVE_AGAIN}")
    return blocks
