"""The live questions that outputs ask. The lock keeps their answers, so that `render` stays offline."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Operator = Literal["In", "NotIn", "Exists", "DoesNotExist"]


class Requirement(NamedTuple):
    """One of a Kubernetes selector's `matchExpressions`."""

    key: str
    operator: Operator
    values: tuple[str, ...] = ()

    def is_met_by(self, labels: Mapping[str, str]) -> bool:
        """As in Kubernetes, an object that lacks the key meets `NotIn`."""
        found = labels.get(self.key) in self.values if self.values else self.key in labels
        return found == (self.operator in ("In", "Exists"))

    def __str__(self) -> str:
        """As `kubectl --selector` takes it."""
        if self.values:
            return f"{self.key} {self.operator.lower()} ({','.join(sorted({*self.values}))})"
        return self.key if self.operator == "Exists" else f"!{self.key}"


@dataclass(frozen=True)
class FactQuery:
    """
    | kind | subject | answer |
    |---|---|---|
    | label | a label key | that label's value for each node that has it |
    | nodeSelector | | the nodes that have `labels` |
    | partition | a Slurm partition | its nodes |
    | podSelector | a namespace | the Slurm name of each node that runs a slurmd pod with `labels` and `requirements` |
    """

    kind: Literal["label", "nodeSelector", "partition", "podSelector"]
    subject: str = ""
    labels: Mapping[str, str] = field(default_factory=dict, hash=False)
    requirements: tuple[Requirement, ...] = ()

    @property
    def key(self) -> str:
        """What the lock files the answer under."""
        labels = (f"{key}={value}" for key, value in sorted(self.labels.items()))
        selector = ",".join((*labels, *sorted({*map(str, self.requirements)})))
        return ":".join(filter(None, (self.kind, self.subject, selector)))
