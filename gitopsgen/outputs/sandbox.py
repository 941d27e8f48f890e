"""What a template may do. It can come from a pull request, and Jinja's own sandbox trusts every public method."""

from collections.abc import Mapping, MutableMapping
from typing import Any

from jinja2.runtime import LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Cycler, Namespace
from pydantic import BaseModel

_WITH_METHODS = (str, int, float, tuple, list, set, frozenset, Mapping, LoopContext, Cycler, Namespace)
# Among them `parse_file`, which reads any file, and `parse_raw`, which unpickles.
_PYDANTICS_OWN = frozenset(dir(BaseModel))


class Sandbox(ImmutableSandboxedEnvironment):
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """Our objects give their data, and only plain values their methods."""
        if callable(value) and not isinstance(obj, _WITH_METHODS):
            return False
        if attr in _PYDANTICS_OWN and isinstance(obj, BaseModel):
            return False
        return super().is_safe_attribute(obj, attr, value)

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        # Jinja's ChainMap is walked twice for each render, which takes as long as a small template does.
        return {**self.globals, **(d or {})}
