"""Messages name files from the top of the fleet. For a fleet in a subfolder, we print them from the current folder."""

import os
import re
import shlex
from pathlib import Path

import click

_TOP = "gitopsgen.top"
_PATH = re.compile(r"(?<![^\s`(])((?:\.\./)*[\w.][\w.-]*)(/[^\s`]*)?")


def start_paths_at(top: Path) -> None:
    click.get_current_context().meta[_TOP] = top


def openable(message: str) -> str:
    context = click.get_current_context(silent=True)
    top: Path | None = context.meta.get(_TOP) if context else None
    if top is None or top == Path.cwd():
        return message

    # What follows an empty line is a file's text, to be copied as it is.
    message, gap, text = message.partition("\n\n")

    def from_here(found: re.Match[str]) -> str:
        first, rest = found[1], found[2] or ""
        file = first if rest else first.rstrip(".")
        # A bare word is a path only if it is a file's name: "clusters" is also a plain word.
        is_path = os.path.isdir(top / file) if rest else "." in file and os.path.isfile(top / file)  # noqa: PTH112, PTH113
        if not is_path:
            return found[0]
        # From a folder far away, the absolute path is the easier one to read.
        path = min(os.path.relpath(top / file), os.path.normpath(top / file), key=len)
        is_in_command = message.count("`", 0, found.start()) % 2
        return (shlex.quote(path) if is_in_command else path) + first.removeprefix(file) + rest

    return _PATH.sub(from_here, message) + gap + text
