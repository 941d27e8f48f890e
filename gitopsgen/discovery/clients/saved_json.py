"""JSON as people save it from a terminal."""

import json
import re
from collections.abc import Iterator
from typing import Any

from gitopsgen.errors import DiscoveryError
from gitopsgen.formats.text import is_prompt

# A line that starts as none of pretty-printed JSON does, or as `[user@host` does.
_ODD_LINE = re.compile(r'^[ \t]*+(?:[^\s{}\[\]"]|\[[\w.-]++@).*', re.MULTILINE)
_MAY_BE_JSON = re.compile(r"[ \t]*([,:0-9-]|(true|false|null|NaN|Infinity)\b)")
_FAULTS = {
    "Expecting value": "no value starts here; a message or a comment must be taken out",
    "Expecting property name enclosed in double quotes": "a comma too many, a comment, or a key not in double quotes",
    "Extra data": "more text follows the reply; each page needs a file of its own",
}


def _without_noise(text: str) -> Iterator[str]:
    """It ends with the first line that no JSON can have. The parser stops there too, and a wrong file may be huge."""
    start, end = 0, len(text)
    for line in _ODD_LINE.finditer(text):
        if is_prompt(line[0]) or line[0].lstrip()[0] == "#":
            yield text[start : line.start()]
            start = line.end()
        elif not _MAY_BE_JSON.match(line[0]):
            end = line.end()
            break
    yield text[start:end]


def load_saved(text: str, name: str, advice: str) -> Any:
    """Prompts, code fences and `#` lines are skipped."""
    text = "".join(_without_noise(text))
    if not text.strip():
        raise DiscoveryError(f"{name}:1: it is empty. {advice}")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = "it is cut short" if error.pos >= len(text.rstrip()) else _FAULTS.get(error.msg, error.msg)
        raise DiscoveryError(f"{name}:{error.lineno}: not valid JSON: {cause}. {advice}") from None
    except (RecursionError, ValueError):
        raise DiscoveryError(f"{name}:1: its JSON is nested too deeply, or has an endless number. {advice}") from None
