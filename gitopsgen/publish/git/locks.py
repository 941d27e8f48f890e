"""Our own locks on folders, and the message about the lock files that Git leaves when it is killed."""

import fcntl
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def locked_folder(folder: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[int]:
    """If we are killed, the kernel frees the lock once every child that was given this descriptor has ended."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        # Closing alone would leave the lock with any daemon that a hook has started.
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


def lock_file_message(stderr: str, git_dir: Path) -> str | None:
    """A lock file does not name its owner, so only a person can tell whether it is safe to remove."""
    if not (match := re.search(r"Unable to create '(.+?\.lock)': File exists", stderr)):
        return None
    # Git names only the first, and moving a branch takes two.
    files = {file.resolve() for file in (Path(match[1]), *git_dir.glob("*.lock"), *git_dir.glob("refs/**/*.lock"))}
    return (
        "another Git command is running in this repository, or one was killed and left its lock behind. "
        f"If none is running, remove {' and '.join(sorted(map(str, files)))}, and run again."
    )
