"""When a saved scan was made: by its own word, or else by Git's, or else by the file's time."""

import os
import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from gitopsgen.discovery.clients.command import run_command
from gitopsgen.discovery.context import Context
from gitopsgen.errors import GitopsgenError

HEAD_SIZE = 16_384
"""How far into a scan its date is looked for. Warnings and a login banner may come first."""

_CTIME = re.compile(r"# Topology file: generated on +(\w{3} +\w{3} +\d+ +[\d:]{8} +\d{4})")
_ISO = re.compile(r"^\W*# *scanned:? +(\d{4}-\S+(?: \d\d:\S+)?)", re.IGNORECASE | re.MULTILINE)
_GIT_SECONDS = 20


def own_date(text: str) -> datetime | None:
    """ibnetdiscover's header names no time zone, so it counts in this machine's. A `# scanned` line may name one."""
    head = text[:HEAD_SIZE].replace("\xa0", " ")
    with suppress(ValueError, OverflowError):
        if found := _ISO.search(head):
            return datetime.fromisoformat(found[1]).astimezone(UTC)
    with suppress(ValueError, OverflowError):
        if found := _CTIME.search(head):
            return datetime.strptime(found[1], "%a %b %d %H:%M:%S %Y").astimezone(UTC)
    return None


def saved_dates(patterns: Iterable[str], context: Context) -> dict[str, datetime]:
    """A pattern is one scan, and as old as its newest file. A date that cannot be had must not stop discovery."""
    dates = {}
    for pattern in patterns:
        with suppress(OSError, GitopsgenError):
            files = [context.folder / file for file in context.files_matching([pattern], recursive=True)]
            newest = max(files, key=lambda file: file.stat().st_mtime)
            with newest.open(encoding="utf-8", errors="replace") as text:
                own = own_date(text.read(HEAD_SIZE))
            if len(files) == 1:
                real = Path(os.path.realpath(newest))
                folder, pathspec = real.parent, f":(literal){real.name}"
            else:
                folder, pathspec = context.folder, f":(glob){pattern}"
            name = posixpath.normpath(posixpath.join(context.shown_folder, pattern))
            dates[name] = own or _committed(folder, pathspec) or datetime.fromtimestamp(newest.stat().st_mtime, UTC)
    return dates


def _committed(folder: Path, pathspec: str) -> datetime | None:
    """A fresh clone gives every file today's time, so that time counts only for what Git does not have."""

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", *arguments, "--", pathspec]
        return run_command(command, folder, _GIT_SECONDS, "output of git")[0].strip()

    with suppress(GitopsgenError, ValueError):
        seconds = git("log", "-1", "--no-show-signature", "--format=%ct")
        if seconds and not git("status", "--porcelain", "--ignored"):
            return datetime.fromtimestamp(int(seconds), UTC)
    return None
