from contextlib import ExitStack

import pytest

from tests.support.services import SECRET


@pytest.fixture
def saved(fleet):
    """Declares one source that reads these files, with no inventory."""

    def declare(source, files, **options):
        for name, content in files.items():
            fleet.put(name, content)
        fleet.declare(discovery=[{"source": source, "file": list(files), **options}])

    return declare


@pytest.fixture
def live(fleet, monkeypatch):
    """Declares one source that calls this stand-in, with no inventory."""
    with ExitStack() as stack:

        def declare(stand_in, **options):
            stack.enter_context(stand_in.serving())
            for name, value in stand_in.environment(SECRET, None).items():
                monkeypatch.setenv(name, value)
            fleet.declare(discovery=[{"source": stand_in.source, **stand_in.options(None), **options}])
            return stand_in

        yield declare
