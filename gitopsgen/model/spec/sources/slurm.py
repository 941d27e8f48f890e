"""The options of the `slurm` source."""

from typing import Literal

from pydantic import Field

from gitopsgen.model.spec.inputs import FileOrCommand
from gitopsgen.model.spec.options import Texts
from gitopsgen.model.spec.sources.base import SourceOptions


class SlurmSource(SourceOptions, FileOrCommand):
    """A topology.conf or topology.yaml. With neither `file` nor `command`, it runs `scontrol show topology` here."""

    source: Literal["slurm"]
    topology: Texts = Field((), description="Which topologies of a topology.yaml to read. Default: all.")
    exclude_switches: Texts = Field((), description="Switches that match these shell-style patterns do not count.")
