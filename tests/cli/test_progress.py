import io
import sys

import pytest

from gitopsgen.cli import progress as module
from gitopsgen.cli.progress import progress


@pytest.fixture
def time_passes(monkeypatch):
    timers = []

    class Timer:
        def __init__(self, _, function):
            timers.append(function)

        start = cancel = join = lambda self: None

    monkeypatch.setattr(module.threading, "Timer", Timer)
    return lambda: timers.pop()()


def test_quick_work_shows_nothing(time_passes, capsys):
    with progress() as show:
        show("a", "discovering")
        show("a", "done")
    assert capsys.readouterr() == ("", "")


def test_long_work_shows_what_is_left_as_plain_lines(time_passes, capsys):
    with progress() as show:
        show("quick", "done")
        show("slow\n", "discovering")
        time_passes()
        show("slow\n", "done")
    show("abandoned", "discovering")
    assert capsys.readouterr() == ("", "slow : discovering\nslow : done\n")


def test_a_terminal_gets_a_live_row_and_its_cursor_back(time_passes, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setenv("TERM", "xterm")
    with progress() as show:
        show("[red]slow", "discovering")
        time_passes()
    assert "[red]slow: discovering" in terminal.getvalue()
    assert "\x1b[?25h" in terminal.getvalue()
