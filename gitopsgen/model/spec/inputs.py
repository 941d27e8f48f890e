"""Where a source or an inventory gets its text: from saved files, or from a command."""

from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from gitopsgen.model.spec.options import Options, Texts, command_line


class FileInput(Options):
    file: Texts = Field((), description="One saved reply or several, relative to the declaration.")

    @property
    def input_files(self) -> tuple[str, ...]:
        """Every path or pattern that may say what discovery sees, relative to the declaration."""
        return self.file


class FileOrCommand(FileInput):
    missing_input: ClassVar[str] = ""
    """The error for giving neither `file` nor `command`. Empty where that is allowed."""

    command: Annotated[tuple[str, ...], command_line("ibnetdiscover")] = Field(
        (), description="A program and its arguments, run without a shell in the cluster's folder."
    )
    timeout_seconds: float = Field(300, gt=0, le=86_400, description="How long the command may take.")

    @property
    def input_files(self) -> tuple[str, ...]:
        # Any word of a command may name a file, as in [cat, ../../scans/today.txt].
        return (*super().input_files, *self.command)

    @model_validator(mode="after")
    def _file_or_command(self) -> Self:
        if self.file and self.command:
            raise ValueError('give "file" or "command", not both')
        if self.missing_input and not self.file and not self.command:
            raise ValueError(self.missing_input)
        return self
