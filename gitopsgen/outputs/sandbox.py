"""What a template may do. It can come from a pull request, and Jinja's own sandbox trusts every public method."""

from collections.abc import Mapping, MutableMapping, Sized
from typing import Any

from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Cycler, Namespace
from pydantic import BaseModel

MAX_PRODUCT = 1_000_000
"""The items, characters or bits that one `*` or `**` may make."""

_WITH_METHODS = (str, int, float, tuple, list, set, frozenset, Mapping, LoopContext, Cycler, Namespace)
# Among them `parse_file`, which reads any file, and `parse_raw`, which unpickles.
_PYDANTICS_OWN = frozenset(dir(BaseModel))


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """Our objects give their data, and only plain values their methods."""
        if callable(value) and not isinstance(obj, _WITH_METHODS):
            return False
        if attr in _PYDANTICS_OWN and isinstance(obj, BaseModel):
            return False
        return super().is_safe_attribute(obj, attr, value)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if _size_of(operator, left, right) > MAX_PRODUCT:
            raise OverflowError(f"the result of {operator} is larger than the limit of {MAX_PRODUCT:,}")
        return super().call_binop(context, operator, left, right)

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        # Jinja's ChainMap is walked twice for each render, which takes as long as a small template does.
        return {**self.globals, **(d or {})}


def _size_of(operator: str, left: Any, right: Any) -> int:
    if isinstance(left, int) and isinstance(right, int):
        return left.bit_length() * right if operator == "**" else left.bit_length() + right.bit_length()
    items, times = (right, left) if isinstance(left, int) else (left, right)
    return len(items) * times if isinstance(items, Sized) and isinstance(times, int) else 0
