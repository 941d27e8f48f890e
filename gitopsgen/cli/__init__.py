"""The command line: the only code that prints or exits. A command's module imports its heavy parts when it runs."""

from importlib import import_module
from typing import Any

import click

from gitopsgen.cli.report import complain
from gitopsgen.errors import GitopsgenError

COMMANDS = (
    "reconcile",
    "plan",
    "render",
    "validate",
    "diff",
    "verify",
    "show",
    "query",
    "list",
    "init",
    "adopt",
    "import",
    "demo",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}_command").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GitopsgenError as error:
            complain(error)
            ctx.exit(error.status)
        except MemoryError:
            complain(GitopsgenError("out of memory. Give the run more, or take fewer clusters at once with --cluster."))
            ctx.exit(1)


@click.group("gitopsgen", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gitopsgen")
def main() -> None:
    """Keep the network topology of GPU clusters in Git.

    Exit status: 0 done, 1 failed, 2 usage, 3 differences found, 4 stopped by a guard.
    """
