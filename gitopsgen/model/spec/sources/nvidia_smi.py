"""The options of the `nvidiaSmi` source."""

from typing import Literal, Self

from pydantic import model_validator

from gitopsgen.model.spec.inputs import SavedOrRun
from gitopsgen.model.spec.sources.base import SourceOptions


class NvidiaSmiSource(SourceOptions, SavedOrRun):
    """NVLink domains from `nvidia-smi`: a file a host (`smi/*.txt`), or lines that start with `host: `."""

    source: Literal["nvidiaSmi"]

    @model_validator(mode="after")
    def _has_input(self) -> Self:
        if not self.file and not self.command:
            raise ValueError('give "file", saved output, or "command", which runs nvidia-smi through clush or pdsh')
        return self
