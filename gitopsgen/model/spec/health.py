"""The options of `spec.health`."""

import re
from datetime import date, timedelta
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from gitopsgen.model.health import Kind
from gitopsgen.model.spec.options import Options, Prose, Text, Texts

_UNITS = {"w": "weeks", "d": "days", "h": "hours", "m": "minutes", "s": "seconds"}
_SPAN = r"([0-9]{1,6}(?:\.[0-9]{1,6})?) ?([wdhms]) ?"


def _duration(value: Any) -> timedelta:
    text = str(value).strip()
    spans = re.findall(_SPAN, text) if re.fullmatch(f"(?:{_SPAN}){{1,5}}", text) else []
    if total := sum((timedelta(**{_UNITS[unit]: float(number)}) for number, unit in spans), timedelta()):
        return total
    raise ValueError(f'"{text[:80]}" is not a length of time above zero, such as 90m, 24h or 7d')


def _day(value: Any) -> date:
    try:
        return date.fromisoformat(str(value))
    except ValueError:
        raise ValueError(f'"{str(value)[:80]}" is not a date such as 2027-01-15') from None


Duration = Annotated[timedelta, BeforeValidator(_duration), WithJsonSchema({"type": "string"})]


class Acceptance(Options):
    """A known fault. Patterns are shell-style (`lab-*`) or hostlists (`gpu-[001-016]`), and ignore case."""

    id: Text | None = Field(None, description="One fault, by the id that `health` prints.")
    kind: Kind | None = Field(None, description="Faults of this kind.")
    nodes: Texts = Field((), description="With `kind`: only faults whose nodes all match.")
    switches: Texts = Field((), description="With `kind`: only faults on a switch that matches.")
    reason: Prose = Field(description="Why, for the next person.")
    until: Annotated[date, BeforeValidator(_day)] | None = Field(
        None, description="The last day on which it is accepted, in UTC."
    )

    @model_validator(mode="after")
    def _names_faults_one_way(self) -> Self:
        if bool(self.id) == bool(self.kind) or (self.id and (self.nodes or self.switches)):
            raise ValueError('give either "id" alone, or "kind" with any of "nodes" and "switches"')
        return self


class HealthOptions(Options):
    plan: Text | None = Field(
        None, description="A CSV of how the fabric should be cabled, relative to the declaration."
    )
    hca_ports: Texts = Field(
        (), description="The adapters that a plan calls port 1, 2 and so on. Default: `mlx5_0`, `mlx5_1` and so on."
    )
    max_age: Duration | None = Field(None, description="A saved scan older than this, such as `24h`, is an error.")
    accept: tuple[Acceptance, ...] = Field((), description="Known faults. They are still listed, and raise no alarm.")
