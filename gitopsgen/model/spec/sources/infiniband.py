"""The options of the `infiniband` source."""

from typing import Literal

from pydantic import Field

from gitopsgen.model.spec.inputs import FileOrCommand
from gitopsgen.model.spec.options import Text
from gitopsgen.model.spec.sources.base import CableOptions


class InfinibandSource(CableOptions, FileOrCommand):
    """The output of `ibnetdiscover` or `iblinkinfo`."""

    missing_input = 'give "file", a saved dump, or "command", which prints one'
    source: Literal["infiniband"]
    name_map: Text | None = Field(None, description="A file of `GUID name` lines for adapters and switches.")
    accept_incomplete: bool = Field(False, description="Use a scan that timed out or was cut short.")

    @property
    def input_files(self) -> tuple[str, ...]:
        return (*super().input_files, *([self.name_map] if self.name_map else []))
