"""Kubernetes' rules for taints and tolerations. No CRD holds them all, so a bad one may fail only in a pod."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args

from gitopsgen.errors import suggestion
from gitopsgen.formats.names import is_label_key, is_label_value
from gitopsgen.model.spec.outputs.kueue import Effect

_EFFECTS = get_args(Effect)
# Lt and Gt need a feature gate, which we cannot see.
_OPERATORS = ("Equal", "Exists", "Lt", "Gt")
_FIELDS = {"key": str, "operator": str, "value": str, "effect": str, "tolerationSeconds": int}


def taint_problems(taints: Sequence[Mapping[str, str]]) -> Iterator[str]:
    for taint in taints:
        yield from _key_and_value_problems(taint, "taint")
    for (key, effect), count in Counter((taint["key"], taint["effect"]) for taint in taints).items():
        if count > 1:
            yield f"{count} taints have the key {key} and the effect {effect}; keep one"


def toleration_problems(toleration: Any) -> Iterator[str]:
    if not isinstance(toleration, Mapping):
        yield "a toleration is a mapping, such as {key: nvidia.com/gpu, operator: Exists}"
        return
    given = {field: value for field, value in toleration.items() if value not in (None, "")}
    for field, value in given.items():
        if field not in _FIELDS:
            yield f'a toleration has no field "{field}"{suggestion(str(field), _FIELDS)}'
            return
        if type(value) is not _FIELDS[field]:
            yield f"a toleration's {field} must be {'text in quotes' if _FIELDS[field] is str else 'a whole number'}"
            return
    yield from _key_and_value_problems(given, "toleration")
    for field, allowed in (("operator", _OPERATORS), ("effect", _EFFECTS)):
        if field in given and given[field] not in allowed:
            yield f'a toleration\'s {field} is one of {", ".join(allowed)}, not "{given[field]}"'
    if given.get("operator") == "Exists":
        if "value" in given:
            yield "a toleration with the operator Exists takes no value"
    elif "key" not in given:
        yield "a toleration without a key needs the operator Exists"
    if "tolerationSeconds" in given and given.get("effect") != "NoExecute":
        yield "tolerationSeconds needs the effect NoExecute"


def _key_and_value_problems(item: Mapping[str, str], noun: str) -> Iterator[str]:
    if "key" in item and not is_label_key(item["key"]):
        yield f'"{item["key"]}" is not a valid key for a {noun}'
    if not is_label_value(item.get("value", "")):
        yield f'"{item["value"]}" is not a valid value for a {noun}: up to 63 letters, digits, ".", "_" and "-"'
