"""JSON as people save it from a terminal."""

import json
import re
from typing import Any

from gitopsgen.errors import DiscoveryError
from gitopsgen.formats.text import is_prompt

# A line that starts as none of pretty-printed JSON does, or as `[user@host` does.
_ODD_LINE = re.compile(r'^[ \t]*+(?:[^\s{}\[\]"]|\[[\w.-]++@).*', re.MULTILINE)
_FAULTS = {
    "Expecting value": "no value starts here; a message or a comment must be taken out",
    "Expecting property name enclosed in double quotes": "a comma too many, a comment, or a key not in double quotes",
    "Extra data": "more text follows the reply; each page needs a file of its own",
}


def load_saved(text: str, name: str, advice: str) -> Any:
    """Prompts, code fences and `#` lines are skipped."""
    text = _ODD_LINE.sub(lambda line: "" if is_prompt(line[0]) or line[0].lstrip()[0] == "#" else line[0], text)
    if not text.strip():
        raise DiscoveryError(f"{name}:1: it is empty. {advice}")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = "it is cut short" if error.pos >= len(text.rstrip()) else _FAULTS.get(error.msg, error.msg)
        raise DiscoveryError(f"{name}:{error.lineno}: not valid JSON: {cause}. {advice}") from None
    except (RecursionError, ValueError):
        raise DiscoveryError(f"{name}:1: its JSON is nested too deeply, or has an endless number. {advice}") from None
