"""Reads a fleet's files from disk, and replaces some of them all or nothing."""

import fcntl
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from gitopsgen.errors import InputError, PublishError
from gitopsgen.formats.text import read_text
from gitopsgen.model.tree import UNREADABLE

_STAGING = ".gitopsgen-staging"


class WorkTree:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def read(self, path: str) -> str | None:
        file = self._inside(path)
        return read_text(file, path) if os.path.lexists(file) else None

    def read_folder(self, folder: str) -> dict[str, str]:
        files = {}
        for parent, folders, names in os.walk(self._inside(folder)):
            links = [name for name in folders if Path(parent, name).is_symlink()]
            for name in names + links:
                file = Path(parent, name)
                path = file.relative_to(self.root).as_posix()
                try:
                    files[path] = UNREADABLE if file.is_symlink() else read_text(file, path)
                except InputError:
                    files[path] = UNREADABLE
        return dict(sorted(files.items()))

    def entries(self, folder: str) -> list[str]:
        path = self.root / folder
        try:
            return sorted(entry.name for entry in path.iterdir()) if path.is_dir() else []
        except OSError as error:
            raise InputError(f"{folder}: cannot read it: {error.strerror}") from None

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        """One writing run at a time. The kernel drops the lock with its process, so none is ever left behind."""
        folder = os.open(self.root, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)

    @contextmanager
    def replacing(self, changes: Mapping[str, str | None]) -> Iterator[None]:
        """Writes files in the order given, and removes those given as None. Any failure, also of the body, undoes it.

        All is written aside first, so that a full disk shows before the first file changes.
        """
        if not changes:
            yield
            return
        staging = self.root / _STAGING
        targets = [
            (self._inside(path.rpartition("/")[0]) / path.rpartition("/")[2], text) for path, text in changes.items()
        ]
        touched: list[tuple[Path, Path]] = []
        try:
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir()
            (staging / ".gitignore").write_text("*\n")
            for index, (target, text) in enumerate(targets):
                if text is not None:
                    (staging / f"{index}.new").write_bytes(text.encode())
                if target.is_file() or target.is_symlink():
                    shutil.copy2(target, staging / f"{index}.old", follow_symlinks=False)
            for index, (target, text) in enumerate(targets):
                touched.append((target, staging / f"{index}.old"))
                if text is None:
                    self._remove(target)
                else:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    (staging / f"{index}.new").replace(target)
            yield
        except BaseException as error:
            self._undo(touched)
            if isinstance(error, OSError):
                raise PublishError(
                    f"cannot write {error.filename2 or error.filename or 'the files'}: {error.strerror}. "
                    "Nothing was changed."
                ) from None
            raise
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def write(self, changes: Mapping[str, str | None]) -> None:
        with self.replacing(changes):
            pass

    def _undo(self, touched: list[tuple[Path, Path]]) -> None:
        for target, backup in reversed(touched):
            with suppress(OSError):
                if os.path.lexists(backup):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    backup.replace(target)
                else:
                    self._remove(target)

    def _remove(self, file: Path) -> None:
        """With the folders that it leaves empty."""
        file.unlink(missing_ok=True)
        for folder in file.parents:
            if folder == self.root or not folder.is_dir() or any(folder.iterdir()):
                break
            folder.rmdir()

    def _inside(self, path: str) -> Path:
        """A link in a pull request must not make us read or write anywhere else."""
        file = self.root / path
        if Path(os.path.realpath(file)) != file:
            raise InputError(f"{path}: it is a symbolic link, or lies behind one. Put the real file or folder there.")
        return file
