"""The lock files that Git leaves when it is killed together with us. Git itself never removes them.

A lock file does not name its owner. So a note marks when we start a command that takes one, and stays if we die.
"""

import time
from contextlib import suppress
from pathlib import Path

_NOTE = "gitopsgen-running-"
_BRANCH = ("HEAD.lock", "refs/heads/**/*.lock")
_TRACKING = ("refs/remotes/**/*.lock",)
LOCKS_OF = {
    "update-ref": _BRANCH,
    "reset": ("index.lock",),
    "merge": ("index.lock", "ORIG_HEAD.lock", *_BRANCH),
    "fetch": _TRACKING,
    "push": _TRACKING,
}
_TAKEN_WITHIN_SECONDS = 5
_PATIENCE_SECONDS = 10
_PROCESSES = Path("/proc")


def note_for(git_dir: Path, command: str) -> Path:
    """A new one each time, so that an earlier run's stays until its lock files are gone."""
    return git_dir / f"{_NOTE}{command}.{time.time_ns()}"


def clear_abandoned(root: Path, git_dir: Path) -> None:
    """Removes only what a noted command takes, made as that command started, and only while no Git runs here."""
    notes = {note: command for command in LOCKS_OF for note in git_dir.glob(f"{_NOTE}{command}.*")}
    if not notes:
        return
    shared = git_dir / "commondir"
    common_dir = (git_dir / shared.read_text().strip()).resolve() if shared.exists() else git_dir
    # If we alone were killed, our Git is still finishing its step.
    if not _falls_quiet(root, common_dir):
        return
    for note, command in notes.items():
        started = note.stat().st_mtime
        for pattern in LOCKS_OF[command]:
            for lock in list((common_dir if pattern.startswith("refs/") else git_dir).glob(pattern)):
                with suppress(FileNotFoundError):
                    if 0 <= lock.stat().st_mtime - started <= _TAKEN_WITHIN_SECONDS and not _git_runs(root, common_dir):
                        lock.unlink()
        note.unlink()


def _falls_quiet(*folders: Path) -> bool:
    if not (_PROCESSES / "self/cwd").exists():
        return False
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while _git_runs(*folders):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def _git_runs(*folders: Path) -> bool:
    for process in _PROCESSES.glob("[0-9]*"):
        with suppress(OSError):
            if (process / "comm").read_bytes() == b"git\n" and _may_work_in(process, folders):
                return True
    return False


def _may_work_in(process: Path, folders: tuple[Path, ...]) -> bool:
    try:
        return any(map((process / "cwd").readlink().is_relative_to, folders))
    except PermissionError:
        # Another user's Git could be anywhere.
        return True
