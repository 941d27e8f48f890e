"""Applies `spec.health.accept`."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from fnmatch import fnmatchcase

from gitopsgen.formats import hostlist
from gitopsgen.model.cluster import Cluster
from gitopsgen.model.health import Fault
from gitopsgen.model.spec.health import Acceptance


def accept(cluster: Cluster, faults: Iterable[Fault], today: date, *, complete: bool) -> tuple[list[Fault], list[str]]:
    """The faults, and a note on each entry that does nothing. Unless all checks were `complete`, it may yet match."""
    faults, notes = list(faults), []
    advice = ". If that is mended, remove the entry." if complete else ", but not all could be judged."
    for index, entry in enumerate(cluster.spec.health.accept):
        matches = _matcher(entry)
        found = [at for at, fault in enumerate(faults) if matches(fault)]
        start = f'{cluster.where("health", "accept", index)}: the accepted {entry.id or entry.kind} ("{entry.reason}")'
        if not found:
            notes.append(f"{start} matches no fault{advice}")
        elif found and entry.until and entry.until < today:
            notes.append(f'{start} ran out on {entry.until}, so it counts again. Mend it, or move "until".')
        else:
            reason = f"{entry.reason} (until {entry.until})" if entry.until else entry.reason
            for at in found:
                faults[at] = replace(faults[at], accepted=True, reason=faults[at].reason or reason)
    return faults, notes


def _matcher(entry: Acceptance) -> Callable[[Fault], bool]:
    is_node, is_switch = _any_of(entry.nodes), _any_of(entry.switches)

    def matches(fault: Fault) -> bool:
        if entry.id:
            return fault.id == entry.id
        return (
            fault.kind == entry.kind
            and (not entry.nodes or (bool(fault.nodes) and all(map(is_node, fault.nodes))))
            and (not entry.switches or any(map(is_switch, fault.switches)))
        )

    return matches


def _any_of(patterns: Sequence[str]) -> Callable[[str], bool]:
    """A range of long numbers is only a hostlist's. As a shell's, gpu-[10-12] would match gpu-1."""
    names, shell_patterns = set[str](), []
    for pattern in map(str.lower, patterns):
        expanded = [pattern]
        with suppress(hostlist.HostlistError):
            # A switch's name may hold spaces, which would split a hostlist.
            expanded = [
                name.replace("\0", " ") for name in hostlist.expand(pattern.replace(", ", ",").replace(" ", "\0"))
            ]
        if not re.search(r"\[[^\]]*([0-9]{2}[-,]|[-,][0-9]{2})", pattern):
            expanded.append(pattern)
        names.update((pattern, *expanded))
        shell_patterns += [name for name in expanded if not set("*?[").isdisjoint(name)]
    return lambda name: name.lower() in names or any(fnmatchcase(name.lower(), pattern) for pattern in shell_patterns)
