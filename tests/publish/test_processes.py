"""Real processes that meet each other, or lose their standard output."""

import os
import subprocess
from pathlib import Path

from gitopsgen.publish.work_tree import WorkTree
from tests.publish.faults import GITOPSGEN, assert_tidy, prepare

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def test_two_runs_at_once_say_that_they_wait_and_make_one_commit(fleet):
    prepare(fleet, "first")
    with WorkTree(fleet.root).exclusively():
        runs = [subprocess.Popen([*GITOPSGEN, "reconcile"], cwd=fleet.root, **PIPES) for _ in range(2)]
        said = [run.stderr.readline() for run in runs]
    results = sorted((run.communicate()[0].splitlines()[0], run.returncode) for run in runs)
    assert said == [f"Waiting for another gitopsgen run in {fleet.root} to end.\n"] * 2
    assert (results, fleet.commits()) == ([("demo: 16 nodes added", 0), ("demo: no change", 0)], 2)
    assert_tidy(fleet)


def test_a_full_standard_output_loses_only_the_report(fleet, tmp_path):
    prepare(fleet, "first")
    command = [*GITOPSGEN, "reconcile", "--summary-file", tmp_path / "summary.md"]
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(command, cwd=fleet.root, **PIPES | {"stdout": full})
    assert done.stderr.endswith("cannot write to standard output: No space left on device. Only the report is lost.\n")
    assert (done.returncode, fleet.commits(), "a bug" in done.stderr) == (1, 2, False)
    assert "Committed as" in (tmp_path / "summary.md").read_text()


def test_a_closed_pipe_ends_the_run_quietly(fleet):
    prepare(fleet, "first")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*GITOPSGEN, "list"], cwd=fleet.root, **PIPES | {"stdout": writer})
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, "")
