"""What is wrong with a fabric's cables. It goes to reports, never into a committed file."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

Severity = Literal["error", "warning", "info"]
Kind = Literal[
    "missing-switch",
    "missing-link",
    "missing-uplink",
    "slow-link",
    "wrong-rail",
    "miscabled",
    "uplink",
    "not-connected",
    "wrong-neighbor",
    "wrong-port",
    "unplanned",
    "old-scan",
]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
KINDS: tuple[Kind, ...] = get_args(Kind)

_LONGEST_ID = 120


def fault_id(kind: Kind, *subject: str) -> str:
    """Such as slow-link/leaf-03/7. `subject` must be the same in every scan of the fault.

    It needs no quotes in YAML, Markdown or a shell. A digest keeps apart the names that had to be changed for that.
    """
    parts = [kind, *filter(None, subject)]
    plain = "/".join(re.sub(r"[^A-Za-z0-9_.-]+", "-", part) for part in parts)
    if plain == "/".join(parts) and len(plain) <= _LONGEST_ID:
        return plain
    digest = hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()
    return f"{plain[:_LONGEST_ID].rstrip('-')}-{digest[:6]}"


@dataclass(frozen=True)
class Fault:
    id: str
    kind: Kind
    severity: Severity
    message: str
    """It stands alone, so it names the node or the switch. Names in it are the fabric's own text."""
    nodes: tuple[str, ...] = ()
    switches: tuple[str, ...] = ()
    details: tuple[str, ...] = ()
    """Further lines, such as the whole of a list that the message cuts short."""
    accepted: bool = False
    reason: str = ""
    """Why it is accepted."""

    @property
    def needs_attention(self) -> bool:
        return not self.accepted and self.severity != "info"

    @property
    def label(self) -> str:
        """The word that reports put before it, and count it under."""
        return "accepted" if self.accepted else self.severity


@dataclass(frozen=True)
class HealthReport:
    faults: tuple[Fault, ...] = ()
    """Worst first, and the accepted ones last."""
    cannot_judge: str | None = None
    """Why some or all of the checks did not run. With it, having no faults does not mean that all is well."""
    links: int = 0
    """How many were seen."""
    notes: tuple[str, ...] = ()
    """For whoever keeps the declaration, such as an entry of `accept` that matches nothing."""
    failures: tuple[str, ...] = ()
    """The part of `cannot_judge` that somebody must mend, such as a plan that cannot be read."""
    switch_nodes: Mapping[str, Sequence[str]] = field(default_factory=dict, compare=False, repr=False)
    """The nodes that are cabled to the switches of the faults that name no node."""

    def near(self, fault: Fault) -> tuple[str, ...]:
        """The nodes that a fault touches: its own, or else those on its switches."""
        return fault.nodes or tuple({node: 0 for name in fault.switches for node in self.switch_nodes.get(name, ())})

    @property
    def counts(self) -> Counter[Severity]:
        """Of the faults that are not accepted."""
        return Counter(fault.severity for fault in self.faults if not fault.accepted)

    @property
    def needs_attention(self) -> bool:
        return any(fault.needs_attention for fault in self.faults)
