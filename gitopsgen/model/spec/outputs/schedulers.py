"""The options of the outputs for Kueue, KAI and Volcano."""

from typing import Literal

from pydantic import Field, field_validator

from gitopsgen.model.spec.options import DnsLabel, LabelKey, Labels, LabelValue, Options

HOSTNAME_LABEL = "kubernetes.io/hostname"
MOST_LEVELS = 16

Effect = Literal["NoSchedule", "PreferNoSchedule", "NoExecute"]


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


class FlavorTaint(Options):
    """A taint that the flavor's Nodes have."""

    key: LabelKey = Field(description="Its key.")
    value: LabelValue | None = Field(None, description="Its value.")
    effect: Effect = Field(description="Its effect.")


class FlavorToleration(Options):
    """A toleration that Kueue adds to the pods that it admits."""

    key: LabelKey | None = Field(None, description="The taint's key. Without one, `Exists` tolerates every taint.")
    operator: Literal["Equal", "Exists"] | None = Field(None, description="Default: `Equal`.")
    value: LabelValue | None = Field(None, description="The taint's value, for `Equal`.")
    effect: Effect | None = Field(None, description="Default: every effect.")
    toleration_seconds: int | None = Field(None, description="How long a pod stays, for `NoExecute`.")


class KueueOutput(SchedulerOptions):
    """Kueue's Topology, and a ResourceFlavor that uses it."""

    name: DnsLabel | None = Field(None, description="How both names begin. Default: the cluster's name.")
    node_labels: Labels = Field(
        {"kubernetes.io/os": "linux"}, min_length=1, max_length=8, description="The labels of the flavor's Nodes."
    )
    node_taints: tuple[FlavorTaint, ...] = Field((), max_length=8, description="The taints of the flavor's Nodes.")
    tolerations: tuple[FlavorToleration, ...] = Field((), max_length=8, description="Added to admitted pods.")


class KaiOutput(SchedulerOptions):
    """KAI Scheduler's Topology."""

    name: DnsLabel | None = Field(None, description="How its name begins. Default: the cluster's name.")


class VolcanoOutput(SchedulerOptions):
    """Volcano's HyperNodes, which select Nodes by label."""
