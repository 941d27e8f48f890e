"""The flag `-v`, which every command takes."""

import logging

import click

from gitopsgen.formats.text import one_line
from gitopsgen.logs import current_cluster

_logger = logging.getLogger("gitopsgen")


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        cluster = current_cluster.get()
        line = f"[{record.relativeCreated / 1000:7.2f}] {f'{cluster}: ' if cluster else ''}{record.getMessage()}"
        click.echo(one_line(line), err=True)


_handler = _StandardError()


def _turn_on(context: click.Context, _: click.Parameter, count: int) -> None:
    """Only our own logger. Those of the libraries print whole requests, with their credentials."""
    if count:
        _logger.addHandler(_handler)
        _logger.setLevel(logging.INFO if count == 1 else logging.DEBUG)
        context.find_root().call_on_close(_turn_off)


def _turn_off() -> None:
    _logger.removeHandler(_handler)
    _logger.setLevel(logging.NOTSET)


def is_verbose() -> bool:
    return _handler in _logger.handlers


OPTION = click.Option(
    ["-v", "--verbose"],
    count=True,
    expose_value=False,
    callback=_turn_on,
    help="Log each step to standard error. -vv adds why each node is in its group, and tracebacks.",
)
