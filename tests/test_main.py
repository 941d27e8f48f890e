import gc
import sys

import pytest

from gitopsgen import __main__


@pytest.mark.parametrize(("flags", "thresholds_set"), [([], 1), (["--watch"], 0)])
def test_only_a_run_that_ends_puts_off_collecting_garbage(monkeypatch, flags, thresholds_set):
    thresholds = []
    monkeypatch.setattr(gc, "set_threshold", thresholds.append)
    monkeypatch.setattr(gc, "freeze", lambda: None)
    monkeypatch.setattr(sys, "argv", ["gitopsgen", "reconcile", *flags, "--help"])
    with pytest.raises(SystemExit, match="0"):
        __main__.run()
    assert len(thresholds) == thresholds_set
