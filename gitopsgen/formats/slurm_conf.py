"""Reads what a topology file depends on from slurm.conf and the files that it includes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gitopsgen.errors import InputError
from gitopsgen.formats import hostlist
from gitopsgen.formats.text import check_lines, read_text

_MAX_BYTES = 64 * 1024**2
_MAX_FILES = 10_000
_PAIR = re.compile(r'(?<!\S)([\w.]+)\s*[-*+/]?=\s*(?:"([^"]*)"|(\S+))')
_BEFORE_COMMENT = re.compile(r"(?:[^#\\]++|\\.?)*+")
_INCLUDE = re.compile(r"include\s+(\S+)", re.IGNORECASE)


class Setting(NamedTuple):
    value: str
    where: str


@dataclass
class SlurmConf:
    path: Path
    plugin: Setting | None = None
    nodes: dict[str, Setting] = field(default_factory=dict)
    """Every node, with its `Topology=`, which is mostly empty."""
    partitions: dict[str, Setting] = field(default_factory=dict)
    """The `Topology=` of each partition that has one."""
    lines: list[str] = field(default_factory=list)
    """Of all the files, without comments."""


def read_slurm_conf(path: Path) -> SlurmConf:
    return _Reader(path).read()


class _Reader:
    def __init__(self, path: Path) -> None:
        self._conf = SlurmConf(path)
        self._budget = hostlist.Budget()
        self._cluster_name = ""
        self._files = 0
        self._defaults = {"nodename": Setting("", ""), "partitionname": Setting("", "")}

    def read(self) -> SlurmConf:
        self._read_file(self._conf.path, ())
        return self._conf

    def _read_file(self, path: Path, parents: tuple[Path, ...]) -> None:
        for where, line in _logical_lines(path):
            self._conf.lines.append(line)
            if not (include := _INCLUDE.match(line)):
                self._take({key.lower(): quoted or bare for key, quoted, bare in _PAIR.findall(line)}, where)
            elif "*" not in include[1]:  # Slurm expands no pattern.
                # Also in a file that is itself included, a path starts from the folder of slurm.conf.
                target = self._conf.path.parent / include[1].replace("%c", self._cluster_name)
                self._files += 1
                if target in (*parents, path) or len(parents) > 100 or self._files > _MAX_FILES:
                    raise InputError(f"{where}: the Include of {target} leads round in a circle. Remove it.")
                try:
                    self._read_file(target, (*parents, path))
                except InputError as error:
                    raise InputError(*(f"{where}: {problem}" for problem in error.problems)) from None

    def _take(self, pairs: dict[str, str], where: str) -> None:
        head = next(iter(pairs), "")
        if head not in self._defaults:
            self._cluster_name = pairs.get("clustername", self._cluster_name).lower()
            if "topologyplugin" in pairs:
                self._conf.plugin = Setting(pairs["topologyplugin"], where)
            return
        topology = Setting(pairs["topology"], where) if "topology" in pairs else self._defaults[head]
        if pairs[head].upper() == "DEFAULT":
            self._defaults[head] = topology
        elif head == "nodename":
            try:
                self._conf.nodes |= dict.fromkeys(self._budget.expand(pairs[head]), topology)
            except hostlist.HostlistError as error:
                raise InputError(f"{where}: {error}") from None
        elif topology.value:
            self._conf.partitions[pairs[head]] = topology


def _logical_lines(path: Path) -> Iterator[tuple[str, str]]:
    """A backslash at the end joins the next line, and elsewhere makes the next character plain."""
    # Slurm reads bytes, so a comment in another encoding is no fault.
    text = read_text(path, str(path), _MAX_BYTES, errors="replace")
    if "\0" in text:
        raise InputError(f"{path}: not text that Slurm can read (UTF-16, or a compressed file?). Save it as UTF-8.")
    check_lines(text, str(path))
    start, parts = 1, list[str]()
    for number, raw in enumerate([*text.split("\n"), ""], 1):
        start = start if parts else number
        line = "".join(_BEFORE_COMMENT.findall(raw)[:1]).rstrip()
        continues = (len(line) - len(line.rstrip("\\"))) % 2 == 1
        parts.append(line[:-1] if continues else line)
        if not continues:
            if joined := re.sub(r"\\(.)", r"\1", "".join(parts)).strip():
                yield f"{path}:{start}", joined
            parts = []
