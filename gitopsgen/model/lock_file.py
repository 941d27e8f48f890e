"""The text of topology.lock.yaml: sorted, with one fact on each line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

from pydantic import TypeAdapter, ValidationError

from gitopsgen.errors import InputError
from gitopsgen.formats import hostlist, names
from gitopsgen.formats.text import check_lines, check_size, escaped, line_at
from gitopsgen.formats.trees import MAX_TIERS
from gitopsgen.formats.yaml import handwritten, strict
from gitopsgen.formats.yaml.events import MAX_VALUES
from gitopsgen.formats.yaml.handwritten import Location
from gitopsgen.formats.yaml.located import dotted
from gitopsgen.formats.yaml.strict import quote
from gitopsgen.model.lock import FORMAT_VERSION, Lock, SlurmLayout
from gitopsgen.model.spec.outputs.slurm import block_sizes_problem

MAX_LOCK_BYTES = 64 * 1024**2
"""A node takes about 70 bytes, so this has room for more than the 500,000 hosts of a hostlist."""

_HEADER = "# The approved topology, written by gitopsgen. It cannot be made again: neither edit nor delete it."
_RESTORE = "The lock was left as it is. Restore it from Git: `git log -- {0}`, then `git checkout COMMIT -- {0}`."
_WORDING = {"unexpected_keyword_argument": "a lock of this format has no such key"}
_VERSION = re.compile(r'^"?formatVersion"?: *([0-9]{1,9})', re.MULTILINE)
_MAX_SHARDS = 1000
_SHOWN_PROBLEMS = 10
_LONGEST_QUOTE = 400  # Room for a key with the longest host name.
_MAX_FAULTS_TO_LIST = 100_000  # Pydantic lists all or none, at about a kilobyte each.
_SHORT = 2 * MAX_VALUES
"""A text of this length is within every limit, since a value takes two characters or more."""
# How many levels of each section are spread over lines; what lies deeper stays on its line.
_LEVELS = {"facts": 2, "slurm": 3}


@cache
def _adapter() -> TypeAdapter[Lock]:
    return TypeAdapter(Lock)


def dump_lock(lock: Lock) -> str:
    lines = [_HEADER, f"formatVersion: {FORMAT_VERSION}"]
    # The nodes of a rack mostly share one entry, so each entry is spelled out for only one of its nodes.
    examples = {id(entry): node for node, entry in lock.nodes.items()}
    sample = replace(lock, nodes={node: lock.nodes[node] for node in examples.values()})
    sections = _adapter().dump_python(sample, mode="json", by_alias=True, exclude_defaults=True)
    sections.pop("shards", None)
    for section, value in sections.items():
        if section == "nodes":
            lines += _node_lines(lock, {key: _entry(value[node]) for key, node in examples.items()})
        else:
            lines += _lines(section, value, _LEVELS.get(section, 1), "")
    # Always there and always last, so that a lock which was cut short shows it.
    text = "\n".join([*lines, f"shards: {lock.shards}", ""])
    # The next run must be able to read it.
    if len(text) > _SHORT:
        try:
            _documents(text, "the new lock")
        except InputError:
            raise InputError(
                "the new lock would be too large to read back. Declare several smaller clusters."
            ) from None
    return text


def _entry(fields: dict[str, Any]) -> str:
    return quote(fields | {"labels": dict(sorted(fields["labels"].items()))} if "labels" in fields else fields)


def _node_lines(lock: Lock, entries: dict[int, str]) -> list[str]:
    nodes = sorted(lock.nodes, key=names.natural)
    return ["nodes:", *(f"  {quote(node)}: {entries[id(lock.nodes[node])]}" for node in nodes)]


def _lines(key: str, value: Any, levels: int, indent: str) -> Iterator[str]:
    if not levels or not value or not isinstance(value, dict | list):
        yield f"{indent}{key}: {quote(value)}"
        return
    yield f"{indent}{key}:"
    if isinstance(value, list):
        yield from (f"{indent}  - {quote(item)}" for item in value)
    else:
        for inner in sorted(value, key=names.natural):
            yield from _lines(quote(inner), value[inner], levels - 1, f"{indent}  ")


def refuse_newer(text: str, path: str) -> None:
    """Before parsing, since a newer format may use YAML that this reader refuses."""
    found = _VERSION.search(text)
    if found and int(found[1]) > FORMAT_VERSION:
        raise InputError(
            f"{path}:{line_at(text, found.start())}: this lock has format {found[1]}, from a newer gitopsgen; this one "
            f"reads format {FORMAT_VERSION}. Upgrade gitopsgen. The lock was left as it is."
        )


def _documents(text: str, path: str) -> list[tuple[int, Any]]:
    check_size(len(text), path, MAX_LOCK_BYTES)
    check_lines(text, path)
    return strict.load_all(text, path)


def unusable(path: str, *problems: str) -> InputError:
    return InputError(*problems, _RESTORE.format(path))


def parse_lock(text: str, path: str) -> Lock:
    refuse_newer(text, path)
    try:
        documents = _documents(text, path)
    except InputError as error:
        raise unusable(path, *error.problems) from None
    content = documents[0][1] if len(documents) == 1 else None
    version = content.pop("formatVersion", None) if isinstance(content, dict) else None
    if type(version) is not int or version != FORMAT_VERSION or content is None or "shards" not in content:
        raise unusable(path, f"{path}:1: this is not a whole lock")
    try:
        lock = _adapter().validate_python(content)
        problems = list(islice(_broken_invariants(lock), _SHOWN_PROBLEMS))
    except ValidationError as error:
        if error.error_count() > _MAX_FAULTS_TO_LIST:
            raise unusable(path, f"{path}:1: {error.error_count():,} of its values do not belong in a lock") from None
        details = error.errors()[:_SHOWN_PROBLEMS]
        problems = [(detail["loc"], _WORDING.get(detail["type"], detail["msg"])) for detail in details]
    if problems:
        # Only the reader for people's files knows lines, and it is too slow for a long lock.
        where = handwritten.load(text, path).where if len(text) <= _SHORT else lambda *_: path
        worded = (
            f"{where(*at)}: {escaped(f'{dotted(at)[:_LONGEST_QUOTE]}: {cause[:_LONGEST_QUOTE]}')}"
            for at, cause in problems
        )
        raise unusable(path, *worded)
    return lock


def _broken_invariants(lock: Lock) -> Iterator[tuple[Location, str]]:
    if not 1 <= lock.shards <= _MAX_SHARDS:
        yield ("shards",), f"must be between 1 and {_MAX_SHARDS}"
    top = max((group.tier for group in lock.groups.values()), default=0)
    for name, group in lock.groups.items():
        parent = lock.groups.get(group.parent or "")
        if not names.is_group_name(name) or not 0 <= group.tier < MAX_TIERS:
            yield ("groups", name), "its name or its tier is not valid"
        elif (group.parent is None) != (group.tier == top) or (group.parent is not None and parent is None):
            yield ("groups", name), "its parent is missing"
        elif parent and parent.tier != group.tier + 1:
            yield ("groups", name), "its parent is not one tier above it"
    leaves = {name for name, group in lock.groups.items() if group.tier == 0} | {None}
    for name, node in lock.nodes.items():
        if not names.is_host_name(name):
            yield ("nodes", name), "not a host name"
        if node.group not in leaves:
            yield ("nodes", name), f"{node.group} is not a tier-0 group of this lock"
        if node.sub_domain and not node.domain:
            yield ("nodes", name), "it has a sub-domain but no domain"
        if not all(names.is_group_name(domain) for domain in (node.domain, node.sub_domain) if domain is not None):
            yield ("nodes", name), "the name of its domain is not valid"
        if not 0 <= (node.shard or 0) < lock.shards:
            yield ("nodes", name), "its shard does not exist"
    for name, pin in lock.pins.items():
        shown = (*pin.path, *filter(None, (pin.domain, pin.sub_domain)))
        if name not in lock.nodes or not all(map(names.is_group_name, shown)) or len(pin.path) > MAX_TIERS:
            yield ("pins", name), "there is no such node, or a name in the pin is not valid"
    for key, name in lock.renames.items():
        if not names.is_group_name(name):
            yield ("renames", key), "the new name is not valid"
    yield from ((("released", name), "not a host name") for name in lock.released if not names.is_host_name(name))
    for section, shards in (("released", lock.released), ("groupShards", lock.group_shards)):
        beyond = (key for key, shard in shards.items() if not 0 <= shard < lock.shards)
        yield from (((section, key), "its shard does not exist") for key in beyond)
    budget = hostlist.Budget()
    for key, layout in lock.slurm.items():
        if problem := _layout_problem(layout, budget):
            yield ("slurm", key), problem


def _layout_problem(layout: SlurmLayout, budget: hostlist.Budget) -> str | None:
    if len({*layout.names}) < len(layout.names) or not all(
        names.is_group_name(name) or name == names.NO_TOPOLOGY for name in layout.names
    ):
        return "a name is not valid, or is there twice"
    if (layout.kind == "block") != bool(layout.block_sizes) or (layout.slots and layout.kind != "block"):
        return "a block topology has sizes, and no other has sizes or slots"
    if any((slot.sub_domain or slot.nodes) and not (slot.name and slot.domain) for slot in layout.slots):
        return "a slot with a sub-domain or nodes needs a name and a domain"
    try:
        budget.expand(",".join(slot.nodes for slot in layout.slots))
    except hostlist.HostlistError as error:
        return str(error)
    return block_sizes_problem(layout.block_sizes)
