"""Text from elsewhere in Markdown. It only ever stands in code, where forges make no link, mention or HTML of it."""

import re
from collections.abc import Iterable

from gitopsgen.formats.text import one_line, unlinked

_LONGEST_LINE = 1000


def code(text: str) -> str:
    return f"`{_harmless(text).replace('`', chr(39))}`"


def fenced(language: str, lines: Iterable[str]) -> list[str]:
    shown = [_harmless(line) for line in lines]
    longest = max(map(len, re.findall("`+", "\n".join(shown))), default=0)
    fence = "`" * max(3, longest + 1)
    return [fence + language, *shown, fence]


def size(text: str) -> int:
    """In bytes, which also bounds a limit that counts characters."""
    return len(text.encode())


def _harmless(text: str) -> str:
    # A squash merge can make a commit message of the body, and there code protects nothing.
    line = unlinked(one_line(text))
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "..."
