"""The live questions that outputs ask. The lock keeps their answers, so that `render` stays offline."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Question:
    """
    | kind | subject | answer |
    |---|---|---|
    | label | a label key | that label's value for each node that has it |
    | nodeSelector | | the nodes that have `labels` |
    | partition | a Slurm partition | its nodes |
    | podSelector | a namespace | the Slurm name of each node that runs a slurmd pod with `labels` |
    """

    kind: Literal["label", "nodeSelector", "partition", "podSelector"]
    subject: str = ""
    labels: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def key(self) -> str:
        """What the lock files the answer under."""
        selector = ",".join(f"{key}={value}" for key, value in sorted(self.labels.items()))
        return ":".join(filter(None, (self.kind, self.subject, selector)))
