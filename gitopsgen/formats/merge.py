"""Lays one tree of values over another."""

from collections.abc import Mapping
from typing import Any


def deep_merge(base: Mapping[str, Any], over: Mapping[str, Any], *, pass_nulls: bool = False) -> dict[str, Any]:
    """Maps merge, anything else replaces, and null deletes. Neither argument changes.

    With `pass_nulls`, a null that finds nothing to delete stays, for a later merge such as Helm's over a chart.
    """
    merged = dict(base)
    for key, value in over.items():
        if isinstance(value, Mapping):
            below = base.get(key)
            merged[key] = deep_merge(below if isinstance(below, Mapping) else {}, value, pass_nulls=pass_nulls)
        elif value is not None or (pass_nulls and base.get(key) is None):
            merged[key] = value
        else:
            merged.pop(key, None)
    return merged
