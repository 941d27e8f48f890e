"""Where a source or an inventory gets its text: from saved files, or from a command."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from gitopsgen.model.spec.options import Options, Texts


def _not_a_shell_line(value: Any) -> Any:
    if isinstance(value, str):
        raise ValueError('no shell runs the command, so give a list of arguments: ["ssh", "host", "ibnetdiscover"]')
    return value


class Saved(Options):
    file: Texts = Field((), description="One saved reply or several, relative to the declaration.")

    @property
    def input_files(self) -> tuple[str, ...]:
        """Every path or pattern that may say what discovery sees, relative to the declaration."""
        return self.file


class SavedOrRun(Saved):
    command: Annotated[tuple[str, ...], BeforeValidator(_not_a_shell_line)] = Field(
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
        if self.command and (not self.command[0].strip() or "\0" in "".join(self.command)):
            raise ValueError('"command" must start with a program, and hold no NUL character')
        return self
