"""The options of the `kai` output."""

from pydantic import Field

from gitopsgen.model.spec.options import DnsLabel
from gitopsgen.model.spec.outputs.levels import SchedulerOptions


class KaiOutput(SchedulerOptions):
    """KAI Scheduler's Topology."""

    name: DnsLabel | None = Field(None, description="How its name begins. Default: the cluster's name.")
