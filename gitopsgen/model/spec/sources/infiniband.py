"""The options of the `infiniband` source."""

from typing import Literal, Self

from pydantic import Field, model_validator

from gitopsgen.model.spec.inputs import SavedOrRun
from gitopsgen.model.spec.options import Text
from gitopsgen.model.spec.sources.base import CableOptions


class InfinibandSource(CableOptions, SavedOrRun):
    """The output of `ibnetdiscover`."""

    source: Literal["infiniband"]
    name_map: Text | None = Field(None, description="A file of `GUID name` lines for adapters and switches.")
    accept_incomplete: bool = Field(False, description="Use a scan that timed out or was cut short.")

    @property
    def input_files(self) -> tuple[str, ...]:
        return (*super().input_files, *([self.name_map] if self.name_map else []))

    @model_validator(mode="after")
    def _has_input(self) -> Self:
        if not self.file and not self.command:
            raise ValueError('give "file", a saved dump, or "command", which prints one')
        return self
