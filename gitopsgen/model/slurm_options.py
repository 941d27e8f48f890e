"""The options of Slurm's topology files."""

from typing import Literal

from pydantic import Field

from gitopsgen.model.options import GroupName, Options


class SlurmOutput(Options):
    """Slurm's topology file."""

    plugin: Literal["topology/tree"] = Field("topology/tree", description="Slurm's TopologyPlugin.")
    trim_tiers: int = Field(0, ge=0, description="How many of the top tiers to leave out. No job spans what they join.")
    common_root: GroupName | None = Field(
        None, description="A switch above all fabrics, so that a job may span them even if no cable does."
    )
