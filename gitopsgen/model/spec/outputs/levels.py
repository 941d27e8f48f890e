"""What the options of the outputs for Kubernetes schedulers have in common."""

from pydantic import Field, field_validator

from gitopsgen.model.spec.options import LabelKey, Options
from gitopsgen.model.spec.outputs.labels import HOSTNAME_LABEL

MOST_LEVELS = 16


class SchedulerOptions(Options):
    levels: tuple[LabelKey, ...] = Field(
        (),
        description="Node label keys, widest first: ours, or those that the cloud writes. "
        "Default: every tier, and the accelerator domains if every node has one and they nest.",
    )

    @field_validator("levels")
    @classmethod
    def _above_the_host(cls, levels: tuple[str, ...]) -> tuple[str, ...]:
        if twice := next((key for key in levels if levels.count(key) > 1), None):
            raise ValueError(f'"{twice}" is named twice')
        if HOSTNAME_LABEL in levels[:-1] or levels == (HOSTNAME_LABEL,):
            raise ValueError(f"{HOSTNAME_LABEL} can only be the last of several levels; list them widest first")
        above = tuple(key for key in levels if key != HOSTNAME_LABEL)
        if len(above) >= MOST_LEVELS:
            raise ValueError(f"give at most {MOST_LEVELS - 1} levels above the host")
        return above
