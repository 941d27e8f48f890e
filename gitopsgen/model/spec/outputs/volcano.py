"""The options of the `volcano` output."""

from gitopsgen.model.spec.outputs.levels import SchedulerOptions


class VolcanoOutput(SchedulerOptions):
    """Volcano's HyperNodes, which select Nodes by label."""
