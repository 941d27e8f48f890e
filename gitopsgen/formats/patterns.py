"""Runs the regular expressions that users declare. No check of a pattern can tell that it will end."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gitopsgen.errors import InputError
from gitopsgen.formats.text import escaped
from gitopsgen.formats.worker import StoppedError, Worker, cpu_limit

MAX_CHARACTERS = 50_000
MAX_CPU_SECONDS_PER_NAME = 1
REFERENCE = re.compile(r"\$(?:\{(\w+)\}|(\w+)|\$)")


class NameMatch(NamedTuple):
    """A name around its first match, and the replacement with its references filled in."""

    before: str
    replacement: str
    after: str


def search_each(pattern: str, replacement: str, names: Iterable[str], where: str) -> dict[str, NameMatch]:
    """For each name in which the pattern is found. `where` ends with the option's name."""
    try:
        return _WORKER.call(pattern, replacement, [*names], MAX_CPU_SECONDS_PER_NAME)
    except StoppedError as error:
        raise InputError(
            f"{where} was stopped: {error}. Write a simpler pattern, in which no two repeats or choices can match "
            "the same text."
        ) from None


def _search_each(pattern: str, replacement: str, names: list[str], seconds: float) -> dict[str, NameMatch]:
    compiled, found = re.compile(pattern), {}
    for name in names:
        try:
            with cpu_limit(seconds):
                match = compiled.search(name)
        except TimeoutError as error:
            raise StoppedError(f'{error} on "{escaped(name[:80])}"') from None
        if match:
            found[name] = NameMatch(name[: match.start()], _fill_references(match, replacement), name[match.end() :])
    return found


def _fill_references(match: re.Match[str], replacement: str) -> str:
    def captured(reference: re.Match[str]) -> str:
        group = reference[1] or reference[2]
        return "$" if group is None else match[int(group) if group.isdigit() else group] or ""

    return REFERENCE.sub(captured, replacement)


_WORKER = Worker(_search_each)
