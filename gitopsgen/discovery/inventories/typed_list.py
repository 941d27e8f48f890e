"""A list of nodes that a person typed, or saved from a spreadsheet, where sinfo's output with no heading may stand."""

import re
from collections import Counter
from collections.abc import Sequence

from gitopsgen.errors import DiscoveryError

ADVICE = 'Part names by commas or line breaks. For partitions, start with the line "NODELIST PARTITION".'

_TITLE_WORD = re.compile(r"((host|node)_?(name|list)?|name|machine)s?|servers|(?-i:Server|SERVER)", re.IGNORECASE)
_NUMBER = re.compile(r"[0-9]+")


def tidied(text: str, name: str) -> str:
    """The same lines with no title, comment or quotes, and with a bare comma between names."""
    untidy = text.split("\n")
    lines = [_tidy(line) for line in untidy]
    for index, line in enumerate(lines):
        if line and not _is_title(line, lines[index + 1 :], f"{name}:{index + 1}"):
            break
        lines[index] = ""
    # A name that ends several rows is a second column, such as a rack.
    rows = {line: number for number, line in enumerate(lines, 1) if "," in line and " " not in line and line[-1] != "]"}
    endings = Counter(line.rpartition(",")[2] for line in rows)
    for line, number in rows.items():
        if endings[last := line.rpartition(",")[2]] > 1:
            raise DiscoveryError(f'{name}:{number}: "{last[:60]}" ends several lines, as a column would. {ADVICE}')
    # In sinfo's table an indented word is a partition with no nodes. In a plain list it is a node.
    if any(" " in line for line in lines):
        lines = [f" {line}" if line and old[0].isspace() else line for line, old in zip(lines, untidy, strict=True)]
    return "\n".join(lines)


def _tidy(line: str) -> str:
    parts = re.split("[,;]", re.sub(r"\s#.*", "", line).replace('"', ""))
    return ",".join(" ".join(part.split()) for part in parts if part.strip()).removeprefix("- ")


def _is_title(line: str, later: Sequence[str], where: str) -> bool:
    """Refuses a line that may be a title and may be a node."""
    if _NUMBER.search(line.partition(" ")[0]) or line.count(" ") > 1:
        return False
    known = [_TITLE_WORD.fullmatch(word) for word in re.split("[ ,]", line.rstrip(":"))]
    if all(known) and "," not in line:
        return True
    if any(known) or (line[0].isupper() and any(other[:1].islower() for other in later)):
        raise DiscoveryError(
            f'{where}: "{line[:60]}" looks like a title. Put # before it and keep only the names below it; '
            "if it names a node, move it further down."
        )
    return False


def check_partitions(rows: Sequence[tuple[str, str, list[str]]]) -> None:
    """Refuses a partition that may be a second node. A row is its place, its partition and its nodes."""
    shapes = {_shape(node) for _, _, nodes in rows for node in nodes}
    uses = Counter(partition for _, partition, _ in rows)
    for where, partition, nodes in rows:
        follows_its_like = len(nodes) == 1 and _NUMBER.sub("0", nodes[0]) == _NUMBER.sub("0", partition)
        if uses[partition] == 1 and _NUMBER.search(partition) and (follows_its_like or _shape(partition) in shapes):
            raise DiscoveryError(f'{where}: cannot tell whether "{partition[:60]}" is a node or a partition. {ADVICE}')


def _shape(name: str) -> str:
    return re.sub("[0-9]", "0", name)
