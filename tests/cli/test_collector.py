import gc

import pytest
from click.testing import CliRunner

from gitopsgen.cli import main, reconcile_verb


@pytest.mark.parametrize(("flags", "is_usual"), [([], False), (["--watch"], True)])
def test_only_a_run_that_ends_puts_off_collecting_garbage(monkeypatch, flags, is_usual):
    usual, during = gc.get_threshold(), []
    monkeypatch.setattr(reconcile_verb.command, "callback", lambda **_: during.append(gc.get_threshold()))
    CliRunner().invoke(main, ["reconcile", *flags])
    assert [threshold == usual for threshold in during] == [is_usual]
    assert gc.get_threshold() == usual
