"""Options that several commands take."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from gitopsgen.formats import hostlist
from gitopsgen.formats.node_patterns import NodeSelection

if TYPE_CHECKING:
    from gitopsgen.publish.checkout import Checkout

Command = TypeVar("Command", bound=Callable[..., Any])

repo_option = click.option(
    "--repo",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The fleet repository. Default: the one around the current folder.",
)
cluster_option = click.option(
    "--cluster", "clusters", multiple=True, metavar="NAME", help="Work on this cluster only. Give it again for more."
)
large_change_option = click.option(
    "--allow-large-change", is_flag=True, help="Go on even if many nodes are removed or moved, or the depth changes."
)
retired_option = click.option(
    "--drop-retired", is_flag=True, help="Drop the empty Slurm blocks and roots that only keep an old name alive."
)


def format_option(*formats: str) -> Callable[[Command], Command]:
    return click.option("--format", "form", type=click.Choice(formats), default=formats[0], show_default=True)


def forget_options(command: Command) -> Command:
    nodes = click.option(
        "--forget",
        multiple=True,
        type=nodes_text,
        metavar="NODES",
        help="Remove these unseen nodes (a hostlist, or a pattern such as 'gpu-1*').",
    )
    missing = click.option("--forget-missing", is_flag=True, help="Remove every node that is not seen now.")
    return nodes(missing(command))


def hostlist_text(text: str) -> str:
    """An option's type: a bad hostlist is a usage error."""
    try:
        hostlist.expand(text)
    except hostlist.HostlistError as error:
        raise click.BadParameter(str(error)) from None
    return text


def nodes_text(text: str) -> str:
    """The same for an option that picks nodes, where shell patterns work too."""
    try:
        NodeSelection.parse([text])
    except hostlist.HostlistError as error:
        raise click.BadParameter(str(error)) from None
    return text


def open_checkout(repo: Path | None) -> "Checkout":
    from gitopsgen.publish.checkout import Checkout

    checkout = Checkout(repo) if repo else Checkout.around(Path.cwd())
    checkout.work.say = lambda message: click.echo(message, err=True)
    return checkout
