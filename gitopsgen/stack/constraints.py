"""Checks a stack's constraints against what is known of the cluster."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from gitopsgen.errors import InputError
from gitopsgen.formats import hostlist
from gitopsgen.formats.names import natural
from gitopsgen.model.observation import Finding, Observation, Software
from gitopsgen.model.spec.stack import Fact
from gitopsgen.model.stack import Stack
from gitopsgen.model.topology import SettledTopology, Topology
from gitopsgen.stack.versions import Rule, Version, parse_rule, tightest, value_of, version

_UNKNOWN = "(unknown)"
"""Stands among a fact's values, in the lock too, for the Nodes that do not report it."""
_MAX_VALUES = 5

Seen = Mapping[str, Sequence[str]]
"""The Nodes that have each value of one fact."""


class _FactCheck(NamedTuple):
    """Of one fact."""

    problems: Sequence[str]
    findings: Sequence[Finding]
    stored: Sequence[str]


def constrain(
    stack: Stack, settled: SettledTopology, approved: Topology, observed: Observation | None
) -> SettledTopology:
    """Fails on a broken constraint. The result's lock has the facts that matter, and its findings what is unchecked."""
    lock = settled.topology.lock
    facts, findings = dict(lock.facts), list(settled.findings)
    problems: list[str] = []
    for fact, rules in _rules(stack).items():
        key = f"stack/{fact}"
        old = approved.lock.members(key) or ()
        if observed is None or observed.software is None:
            check = _from_lock(rules, old)
        elif observed.existing is None:
            check = _FactCheck((), [_unchecked(rules, "only a `kubernetes` inventory reports this")], ())
        else:
            seen = _seen(fact, observed.software)
            some_are_missing = not lock.nodes.keys() <= set(observed.listed)
            check = _from_nodes(rules, seen, old, approved, some_are_missing=some_are_missing)
        problems += check.problems
        findings += check.findings
        if check.stored:
            facts[key] = tuple(check.stored)
    if problems:
        raise InputError(*problems)
    topology = replace(settled.topology, lock=replace(lock, facts=facts))
    return replace(settled, topology=topology, findings=tuple(findings))


def broken_by(stack: Stack, software: Mapping[str, Software]) -> list[str]:
    """A message for each constraint that these Nodes break."""
    return [problem for fact, rules in _rules(stack).items() for problem in _broken(rules, _seen(fact, software))]


def _rules(stack: Stack) -> dict[Fact, list[Rule]]:
    rules, problems = defaultdict(list), list[str]()
    for constraint in dict.fromkeys(stack.constraints):
        try:
            rules[constraint.fact].append(parse_rule(constraint))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    # The highest version first, since that is the one to upgrade to.
    return {fact: sorted(each, key=lambda rule: version(rule.operand), reverse=True) for fact, each in rules.items()}


def _seen(fact: Fact, software: Mapping[str, Software]) -> Seen:
    seen = defaultdict(list)
    for node in sorted(software, key=natural):
        if fact == "kubernetes" or software[node].is_gpu_node:
            seen[value_of(fact, software[node]) or _UNKNOWN].append(node)
    return dict(seen)


def _broken(rules: Sequence[Rule], seen: Seen) -> Iterator[str]:
    known = sorted(seen.keys() - {_UNKNOWN}, key=natural)
    for rule in rules:
        if wrong := [value for value in known if not rule.allows(value)]:
            found = [f"{value} on {hostlist.brief(seen[value])}" for value in wrong[:_MAX_VALUES]]
            if rest := [node for value in wrong[_MAX_VALUES:] for node in seen[value]]:
                found.append(f"others on {hostlist.brief(rest)}")
            yield (
                f"{rule.constraint.where}: the stack needs {rule}, but the cluster has {'; '.join(found)}. "
                'Change those Nodes, or what "stack" asks for.'
            )


def _from_nodes(
    rules: Sequence[Rule], seen: Seen, old: Sequence[str], approved: Topology, *, some_are_missing: bool
) -> _FactCheck:
    findings, values = [], set(seen)
    if silent := seen.get(_UNKNOWN):
        findings.append(_unchecked(rules, "these Nodes do not report it", silent))
        # A Node that stops reporting is as good as away.
        if old and _UNKNOWN not in old and approved.lock.nodes.keys() >= set(silent):
            values, some_are_missing = values - {_UNKNOWN}, True
    elif not seen:
        findings.append(_unchecked(rules, "the inventory has no real Node that this applies to"))
    # A value that a rule refuses is stale, or this run fails; kept, it would fail `validate`.
    usable = [value for value in old if value == _UNKNOWN or all(rule.allows(value) for rule in rules)]
    stored = _to_store(values, usable, some_are_missing=some_are_missing or not seen)
    return _FactCheck(list(_broken(rules, seen)), findings, stored)


def _to_store(live: Iterable[str], old: Sequence[str], *, some_are_missing: bool) -> list[str]:
    """One value for each minor release, and no newer than any Node's, so that a patch upgrade changes nothing."""
    now, before = _oldest(live), _oldest(old)
    if some_are_missing and now.keys() <= before.keys():
        now = before | now
    kept = (min(before.get(release, value), value, key=version) for release, value in now.items())
    return sorted(kept, key=natural)


def _oldest(values: Iterable[str]) -> dict[Version | str, str]:
    """By minor release; a name is a release of its own."""
    newest_first = sorted(values, key=lambda value: (version(value), value), reverse=True)
    return {(version(value)[:2] if value.lstrip("v")[:1].isdigit() else value): value for value in newest_first}


def _from_lock(rules: Sequence[Rule], stored: Sequence[str]) -> _FactCheck:
    if not stored:
        cause = "the lock has no such fact; `gitopsgen reconcile` takes it from a `kubernetes` inventory"
        return _FactCheck((), [_unchecked(rules, cause)], ())
    known = [value for value in stored if value != _UNKNOWN and (rules[0].constraint.fact == "os" or version(value))]
    problems, undecided, findings = [], [], []
    for rule in rules:
        allowed = {value: rule.allows_patches_of(value) for value in known}
        if wrong := [value for value, is_allowed in allowed.items() if is_allowed is False]:
            problems.append(
                f"{rule.constraint.where}: the stack needs {rule}, but the lock has {' and '.join(wrong)}. "
                'If the Nodes have changed since, run `gitopsgen reconcile`; otherwise change what "stack" asks for.'
            )
        elif None in allowed.values():
            undecided.append(rule)
    if len(known) < len(stored):
        findings.append(_unchecked(rules, "some Nodes do not report it"))
    elif undecided:
        cause = f"the lock has {' and '.join(known)}, and does not follow patch upgrades; `gitopsgen plan` checks it"
        findings.append(_unchecked(undecided, cause))
    return _FactCheck(problems, findings, stored)


def _unchecked(rules: Sequence[Rule], cause: str, nodes: Sequence[str] = ()) -> Finding:
    rules = tightest(rules)
    message = f"unchecked: {', '.join(dict.fromkeys(map(str, rules)))} ({cause})"
    return Finding("unchecked", message, tuple(nodes), tuple(f"{rule.constraint.where}: {rule}" for rule in rules))
