"""What one version of a lock says about one node.

Parsing a large lock takes a tenth of a second, and a history has a thousand. A lock has one fact on each line, so
the few lines about the node are cut out, and parsed as a small lock of their own.
"""

import re
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from gitopsgen.errors import InputError
from gitopsgen.formats.text import decode
from gitopsgen.formats.trees import MAX_TIERS
from gitopsgen.model.lock import Lock
from gitopsgen.model.lock_file import parse_lock

_VERSION = re.compile(rb"^formatVersion: [0-9]+$", re.MULTILINE)
_TOP_KEY = re.compile(rb"\n([a-z][A-Za-z]*):")
_END = re.compile(rb"\nshards: [0-9]+\n\Z")
_GROUP = re.compile(rb'"(?:group|parent)": "([^"]+)"')


def lock_about(content: bytes, wanted: str, path: str) -> Lock:
    """A lock with only the nodes that `wanted` may mean. Raises InputError if the lock does not load."""
    try:
        if excerpt := _excerpt(content, wanted):
            return _parsed(excerpt, path)
    except InputError:
        pass  # The whole lock may yet load, if a formatter has only broken its lines elsewhere.
    lock = parse_lock(decode(content, path), path)
    pattern = re.compile(_names(wanted))
    names = [wanted] if wanted in lock.nodes else [*filter(pattern.fullmatch, lock.nodes)]
    pins = {name: lock.pins[name] for name in names if name in lock.pins}
    return replace(lock, nodes={name: lock.nodes[name] for name in names}, pins=pins)


def _names(wanted: str) -> str:
    """In any case, and short or full: an inventory may have changed from one to the other."""
    short, dot, rest = wanted.partition(".")
    return rf"(?i:{re.escape(short)}(?:\.{re.escape(rest) if dot else '[a-z0-9._-]+'})?)"


def _excerpt(content: bytes, wanted: str) -> bytes | None:
    """None if the text is not laid out as gitopsgen writes it."""
    version, end = _VERSION.search(content, 0, 1000), _END.search(content[-20:])
    whole = _sections(content)
    nodes = whole[b"nodes"]
    if not (version and end and nodes.startswith(b'\n  "')):
        return None
    found = _line(nodes, wanted.encode()) or b"".join(re.findall(rf'\n  "{_names(wanted)}": .*'.encode(), nodes))
    pins = b"".join(_line(whole[b"pins"], name) for name in re.findall(rb'\n  "([^"]+)"', found))
    every_group, groups, below = whole[b"groups"], b"", found
    for _ in range(MAX_TIERS):
        below = b"".join(_line(every_group, name) for name in sorted(set(_GROUP.findall(below))))
        groups += below
    sections = {b"groups": groups, b"nodes": found, b"pins": pins, b"renames": whole[b"renames"]}
    return version[0] + b"".join(b"\n%s:%s" % item for item in sections.items() if item[1]) + end[0]


def _sections(content: bytes) -> defaultdict[bytes, bytes]:
    """The lines under each top-level key, each after a line break."""
    keys = pairwise(_TOP_KEY.finditer(content))
    return defaultdict(bytes, {key[1]: content[key.end() : following.start()] for key, following in keys})


def _line(section: bytes, key: bytes) -> bytes:
    start = section.find(b'\n  "%s": ' % key)
    if start < 0:
        return b""
    end = section.find(b"\n", start + 1)
    return section[start : end if end > 0 else None]


@lru_cache(maxsize=64)
def _parsed(excerpt: bytes, path: str) -> Lock:
    return parse_lock(decode(excerpt, path), path)
