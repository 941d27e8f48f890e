"""libyaml's event stream, which both of our YAML readers build on.

Only events show whether a scalar was quoted, and no stock loader types plain scalars as Kubernetes does.
"""

import re
from collections.abc import Iterator
from typing import Any

from _ruamel_yaml import CParser
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import ScalarEvent

from gitopsgen.errors import InputError
from gitopsgen.formats.text import line_at

MAX_DEPTH = 64
MAX_VALUES = 1_000_000
"""In one document. So many take a few seconds to read."""

_INNER_COLON = re.compile(r":(?<=\w:)(?=[\w/])")
_HIDDEN_COLON = "\ufdd0"  # Unicode keeps it for a program's own use.
_MERGE_MARKER = re.compile(r"^(<{7}|>{7})( |$)", re.MULTILINE)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_ODD_SPACE = re.compile(r"[\xa0\u2000-\u200b\u202f\u3000]")
# What a line that the parser stops at most often means. The first match wins.
_HINTS = (
    (re.compile(r"^ *\t\s*$"), "This line looks empty but holds a tab; delete it."),
    (re.compile(r"^ *\t"), "Indent with spaces, not tabs."),
    (re.compile(r"^ *```"), "Remove the Markdown code fence."),
    (
        re.compile(r"""[\[{]([^"']|"[^"]*"|'[^']*')*?[\w.-]\[[0-9]"""),
        "Inside [...] or {...}, put a hostlist in quotes.",
    ),
    (re.compile(r"\w:[\[{]"), "Put a space after the colon."),
    (re.compile(r"[\[{].*\w://"), "Inside [...] or {...}, put a URL in quotes."),
)


def events(text: str, name: str, *, from_people: bool = False) -> Iterator[Any]:
    if ("<<<<<<<" in text or ">>>>>>>" in text) and (marker := _MERGE_MARKER.search(text)):
        raise InputError(
            f"{name}:{line_at(text, marker.start())}: this is a Git merge marker. Resolve the conflict first."
        )
    try:
        yield from _with_plain_colons(text) if from_people else iter(CParser(text).get_event, None)
    except MarkedYAMLError as error:
        raise InputError(_error_message(error, text, name)) from None
    except YAMLError:
        found = _CONTROL.search(text)
        line = line_at(text, found.start()) if found else 1
        raise InputError(f"{name}:{line}: not valid YAML: it holds a control character") from None


def _with_plain_colons(text: str) -> Iterator[Any]:
    """The C parser refuses `{url: https://host}`, which is valid. So it is not shown a colon inside a word."""
    for event in iter(CParser(_INNER_COLON.sub(_HIDDEN_COLON, text)).get_event, None):
        if type(event) is ScalarEvent:
            event.value = event.value.replace(_HIDDEN_COLON, ":")
        yield event


def _error_message(error: MarkedYAMLError, text: str, name: str) -> str:
    lines = text.split("\n", error.problem_mark.line + 1)
    number = min(error.problem_mark.line, len(lines) - 1)
    message = f"{name}:{number + 1}: not valid YAML: {error.problem}"
    if error.context and error.context_mark and error.context_mark.line != number:
        message += f" ({error.context} from line {error.context_mark.line + 1})"
    # An odd space makes its line plain text, so the parser only stops at a later one.
    for near in range(number, max(number - 3, -1), -1):
        if _ODD_SPACE.search(lines[near]):
            return f"{message}. Line {near + 1} holds a non-breaking or other special space; type a plain one."
    hint = next((hint for pattern, hint in _HINTS if pattern.search(lines[number][:500])), None)
    return f"{message}. {hint}" if hint else message
