"""What discovery tells the log."""

import logging
import re
import sys

import pytest

TREE = "SwitchName=leaf Nodes=gpu-[1-3]\n"


@pytest.fixture
def log(caplog):
    caplog.set_level(logging.DEBUG, "gitopsgen")
    return caplog


def test_a_saved_reply_is_logged_with_the_hosts_that_it_names(fleet, log):
    fleet.put("topology.conf", TREE)
    fleet.declare(discovery=[{"source": "slurm", "file": "topology.conf"}])
    fleet.run("plan")
    assert {"reading clusters/demo/topology.conf", "source slurm answered with 3 hosts"} <= {*log.messages}


@pytest.mark.parametrize(("script", "status"), [(f"print({TREE!r})", 0), ("exit(2)", 1)])
def test_a_command_is_logged_with_its_time_and_without_its_arguments(fleet, log, script, status):
    fleet.declare(discovery=[{"source": "slurm", "command": [sys.executable, "-c", script, "dummy-password"]}])
    fleet.run("plan", status=status)
    assert re.search(rf"ran {re.escape(sys.executable)} for \d+\.\d\d s", log.text)
    assert "dummy-password" not in log.text
