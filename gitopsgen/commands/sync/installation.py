"""Replaces files beside slurm.conf so that they can be put back, also by the next run if this one is killed."""

import logging
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ValidationError

from gitopsgen.errors import PublishError
from gitopsgen.publish.journal import digest

RECORD = ".gitopsgen-sync.json"

_log = logging.getLogger(__name__)


class Change(BaseModel):
    """`old` and `new` are digests of the content, and None for no file."""

    file: Path
    old: str | None
    new: str | None


class Record(BaseModel):
    """It is on disk from before the first change until a sync succeeds."""

    attempt: str
    """A digest of the committed file and slurm.conf."""
    before: str
    """A digest of the topology that Slurm had."""
    changes: list[Change] = []
    failure: str | None = None
    """None while the work is unfinished."""


def digest_of(file: Path) -> str | None:
    with _reporting():
        return digest(file.read_bytes() if file.exists() else None)


def previous(file: Path) -> Path:
    """Where a file's old content stays. It may be the only copy of a file that people kept by hand."""
    return file.with_name(f".{file.name}.previous")


class Installation:
    def __init__(self, slurm_conf: Path) -> None:
        self._slurm_conf, self._record = slurm_conf, slurm_conf.with_name(RECORD)

    def last_record(self) -> Record | None:
        with _reporting():
            if not self._record.exists():
                return None
            try:
                return Record.model_validate_json(self._record.read_bytes())
            except ValidationError:
                raise PublishError(
                    f"{self._record} is damaged. Check the topology file beside it, remove it, and run again."
                ) from None

    def begin(self, attempt: str, before: str, files: Mapping[Path, bytes | None]) -> Record:
        """Keeps the old files and writes the record. What Slurm reads does not change yet."""
        with _reporting():
            record = Record(attempt=attempt, before=before)
            for file, content in files.items():
                if file.is_symlink():
                    previous(file).unlink(missing_ok=True)
                    previous(file).symlink_to(file.readlink())
                elif file.exists():
                    _write(previous(file), file.read_bytes(), like=file)
                record.changes.append(Change(file=file, old=digest_of(file), new=digest(content)))
            self.save(record)
        return record

    def apply(self, files: Mapping[Path, bytes | None]) -> None:
        with _reporting():
            for file, content in files.items():
                if content is None:
                    _log.info("removing %s", file)
                    file.unlink()
                    _flush(file.parent)
                else:
                    _write(file, content, like=file if file.exists() else self._slurm_conf)

    def put_back(self, record: Record) -> None:
        """It needs no room on the disk. A file that is not as we left it is already back, or a person has mended it."""
        with _reporting():
            for change in reversed(record.changes):
                file = change.file
                if change.new != digest_of(file) or (change.old and not os.path.lexists(previous(file))):
                    continue
                _log.info("putting %s back", file)
                if change.old:
                    previous(file).replace(file)
                else:
                    file.unlink()
                _flush(file.parent)

    def save(self, record: Record) -> None:
        with _reporting():
            _write(self._record, record.model_dump_json(indent=2).encode(), like=None)

    def finish(self) -> None:
        with _reporting():
            if self._record.exists():
                self._record.unlink()
                _flush(self._record.parent)


def _write(file: Path, content: bytes, like: Path | None) -> None:
    """In one step, with the owner, mode and extended attributes of `like`. slurmctld seldom runs as root."""
    _log.info("writing %s", file)
    staged = file.with_name(f".{file.name.lstrip('.')}.new")
    staged.unlink(missing_ok=True)
    try:
        with staged.open("xb") as stream:
            if like:
                shutil.copystat(like, staged)
                os.fchown(stream.fileno(), like.stat().st_uid, like.stat().st_gid)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        staged.replace(file)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(file)) from None
    finally:
        staged.unlink(missing_ok=True)
    _flush(file.parent)


def _flush(folder: Path) -> None:
    """After a power cut, the record must be there if a change is."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = " Run this as root, or as the owner of Slurm's files." if isinstance(error, PermissionError) else ""
        raise PublishError(f"{error.filename}: cannot change it: {error.strerror}.{advice}") from None
