"""Versions and operating systems as Nodes report them, and the rules that constraints make about them."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from gitopsgen.errors import InputError
from gitopsgen.model.observation import Software
from gitopsgen.model.spec.stack import Fact
from gitopsgen.model.stack import Constraint

Version = tuple[int, ...]

# A kernel's build, as in 6.8.0-1021-aws, is part of its version. A vendor's word or hash is not.
_NUMBERS = r"[0-9]{1,12}(?:\.[0-9]{1,12})*"
_VERSION = re.compile(rf"(?<![\w.])v?{_NUMBERS}(?![0-9])(?:-{_NUMBERS}\b)?")
_NAME = re.compile(r"[a-z][a-z0-9-]*")
_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}
# Every other system goes by its first word.
_SYSTEMS = {
    "container-optimized os": "cos",
    "amazon linux": "amazonlinux",
    "red hat enterprise linux coreos": "rhcos",
    "red hat enterprise linux": "rhel",
    "microsoft azure linux": "azurelinux",
    "cbl-mariner": "azurelinux",
}


def version(text: str) -> Version:
    """The first one in the text; empty if it has none."""
    found = _VERSION.search(text)
    return tuple(map(int, re.findall("[0-9]+", found[0]))) if found else ()


def value_of(fact: Fact, software: Software) -> str | None:
    """None if the Node does not say, as Container-Optimized OS does not say its version."""
    if fact == "os":
        image = software.os_image.strip().lower()
        word = _NAME.match(image)
        return next((name for start, name in _SYSTEMS.items() if image.startswith(start)), word[0] if word else None)
    if fact == "osVersion":
        return found[0] if (found := _VERSION.search(software.os_image)) else None
    text = (software.kubelet if fact == "kubernetes" else software.kernel).strip()
    return text if _VERSION.match(text) and text.isprintable() else None


@dataclass(frozen=True)
class Rule:
    constraint: Constraint
    sign: str
    operand: str

    def __str__(self) -> str:
        return f"{self.constraint.fact} {self.constraint.rule.strip()}"

    def allows(self, value: str) -> bool:
        if self.constraint.fact == "os":
            return _OPERATORS[self.sign](value, self.operand)
        return self._allows(version(value))

    def allows_patches_of(self, value: str) -> bool | None:
        """Whether it allows this version and every later patch of it; None if it allows only some."""
        if self.constraint.fact == "os":
            return self.allows(value)
        least, wanted = version(value), version(self.operand)
        # The result can only change at the rule's own version, or just after it.
        turns = (wanted, (*wanted[:-1], wanted[-1] + 1))
        later = [turn for turn in turns if turn >= least and turn[:2] == (*least, 0)[:2]]
        allowed = set(map(self._allows, (least, *later)))
        return allowed.pop() if len(allowed) == 1 else None

    def _allows(self, actual: Version) -> bool:
        """As exact as the rule is: 24.04.1 is 24.04, and 1.32 is not yet 1.32.4."""
        wanted = version(self.operand)
        return _OPERATORS[self.sign]((*actual, *[0] * len(wanted))[: len(wanted)], wanted)


def tightest(rules: Sequence[Rule]) -> list[Rule]:
    """Of rules about one fact, leaves out each bound that another implies."""

    def edge(rule: Rule) -> Version:
        """The first version on the upper side of the bound."""
        *start, last = version(rule.operand)
        return (*start, last + (rule.sign in (">", "<=")))

    lower = max((rule for rule in rules if rule.sign in (">", ">=")), key=edge, default=None)
    upper = min((rule for rule in rules if rule.sign in ("<", "<=")), key=edge, default=None)
    return [rule for rule in rules if rule.sign in ("==", "!=") or rule in (lower, upper)]


def parse_rule(constraint: Constraint) -> Rule:
    text = constraint.rule.strip().lower()
    sign = next((sign for sign in _OPERATORS if text.startswith(sign)), "")
    operand = text.removeprefix(sign).strip()
    if constraint.fact == "os":
        is_valid = sign in ("", "==", "!=") and _NAME.fullmatch(operand)
        advice = 'Write one name, such as "ubuntu" or "!= cos".'
    else:
        is_valid = _VERSION.fullmatch(operand)
        advice = f'Write one version in numbers, alone or after one of {" ".join(_OPERATORS)}, such as ">= 1.32.4".'
    if not is_valid:
        raise InputError(f'{constraint.where}: "{constraint.rule}" is not a valid rule for {constraint.fact}. {advice}')
    return Rule(constraint, sign or "==", operand)
