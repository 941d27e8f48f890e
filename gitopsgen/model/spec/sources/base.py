"""What the options of all sources have in common."""

from typing import ClassVar, Self

from pydantic import Field, model_validator

from gitopsgen.model.spec.inputs import FileInput
from gitopsgen.model.spec.options import Options, Regex, Texts, check_references


class Rewrite(Options):
    """Turns a source's host names into the inventory's."""

    match: Regex = Field(description="A regular expression to look for in a name.")
    replace: str = Field(description="What takes the place of the match; `${1}` is its first group.")

    @model_validator(mode="after")
    def _groups_exist(self) -> Self:
        check_references(self.match, self.replace)
        return self


class SourceOptions(FileInput):
    extra: ClassVar[str] = ""
    """The extra of pyproject.toml that the source needs unless it reads a saved reply."""
    example_file: ClassVar[str] = ""
    """What `init` writes beside the declaration if it is given no file, from this name's template in init/."""
    reads_node_names: ClassVar[bool] = False
    """It names no host of its own, and places those of the inventory or else of the other sources."""

    source: str
    rewrite: Rewrite | None = Field(None, description="For host names that differ by more than case or domain.")

    @property
    def scan_files(self) -> tuple[str, ...]:
        """The paths or patterns of saved scans, which grow old."""
        return self.file


class CableOptions(SourceOptions):
    """Patterns are shell-style (`mlx5_[0-7]`, `*-storage-*`) and ignore case."""

    adapters: Texts = Field((), description="Only adapters that match count.")
    exclude_adapters: Texts = Field((), description="Adapters that match do not count.")
    switches: Texts = Field((), description="Only switches that match count, by name or GUID.")
    exclude_switches: Texts = Field((), description="Switches that match do not count.")
    spines: Texts = Field((), description="Switches that match are never leaves, whatever hangs on them.")
