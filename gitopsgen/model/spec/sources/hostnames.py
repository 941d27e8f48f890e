"""The options of the `hostnames` source."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from gitopsgen.errors import suggestion
from gitopsgen.formats.trees import MAX_TIERS
from gitopsgen.model.spec.options import Regex, Texts
from gitopsgen.model.spec.sources.base import Rewrite, SourceOptions

_TIERS = tuple(f"tier{tier}" for tier in range(MAX_TIERS))
_PARTS = ("domain", "subDomain", *_TIERS)
_OTHER_SPELLING = re.compile(r"(?<!\\)\(\?<(\w+)>")


def _python_spelling(value: Any) -> Any:
    """Go, Perl and JavaScript write a named group as (?<name>...)."""
    return _OTHER_SPELLING.sub(r"(?P<\1>", value) if isinstance(value, str) else value


class HostnamesSource(SourceOptions):
    """The racks and rows that the nodes' names spell out."""

    reads_node_names = True

    source: Literal["hostnames"]
    match: Annotated[Regex, BeforeValidator(_python_spelling)] = Field(
        description="A regular expression with the named groups `domain`, `subDomain`, `tier0`, `tier1` and so on."
    )
    # Every other source has these two. They are refused below, so the reference and editors must not offer them.
    file: SkipJsonSchema[Texts] = ()
    rewrite: SkipJsonSchema[Rewrite | None] = None

    @property
    def captured(self) -> frozenset[str]:
        return frozenset(re.compile(self.match).groupindex)

    @property
    def tiers(self) -> tuple[str, ...]:
        """The names of the groups that capture a tier, closest first."""
        return _TIERS[: len(self.captured.intersection(_TIERS))]

    @model_validator(mode="after")
    def _captures_a_place(self) -> Self:
        if self.file or self.rewrite:
            raise ValueError('this source reads the names that the nodes already have; remove "file" and "rewrite"')
        captured = self.captured
        if not captured:
            raise ValueError('"match" has no named group. Mark the rack in a name, as in ^(?P<domain>r[0-9]+)n')
        if unknown := min(captured.difference(_PARTS), default=None):
            raise ValueError(
                f'the groups of "match" are domain, subDomain, and tier0 to {_TIERS[-1]}, '
                f'not "{unknown[:80]}"{suggestion(unknown, _PARTS)}'
            )
        if missing := next((tier for tier in self.tiers if tier not in captured), None):
            raise ValueError(f'"match" has no group {missing}. Number the tiers from tier0, the closest, with no gap')
        if "subDomain" in captured and "domain" not in captured:
            raise ValueError('"match" has a subDomain, which needs a domain to lie in')
        return self
