import json
import signal
import sys

import pytest

from gitopsgen.publish.git.repository import Repository
from gitopsgen.reconcile import pipeline
from gitopsgen.reconcile.watch import Wakeups
from tests.support.small_cluster import THREE_RACKS, cable, commit_all, declare, declared

MEET = """
import pathlib, sys, time
pathlib.Path(sys.argv[1]).touch()
while not pathlib.Path(sys.argv[2]).exists():
    time.sleep(0.01)
print("SwitchName=leaf Level=0 LinkSpeed=1 Nodes=n[1-2]")
"""


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--push --pull-request", "exclude each other"),
        ("--watch --forget n1", "--forget is a decision about one run"),
        ("--watch --forget-missing", "--forget-missing is a decision"),
        ("--watch --allow-large-change", "--allow-large-change is a decision"),
        ("--watch --drop-retired", "--drop-retired is a decision"),
        ("--interval 60", "no effect without --watch"),
        ("--base main", "no effect without --push or --pull-request"),
        ("--watch --interval 0", "--interval"),
        ("--watch --interval 5m", "--interval"),
    ],
)
def test_flags_that_do_not_go_together_are_refused(fleet, flags, said):
    assert said in fleet.run("reconcile", *flags.split(), status=2).stderr


def test_push_goes_to_the_named_remote_and_branch(fleet, tmp_path):
    declared(fleet)
    fleet.git("init", "--quiet", "--bare", tmp_path / "site.git")
    fleet.git("remote", "add", "site", tmp_path / "site.git")
    fleet.git("push", "--quiet", "site", "main:live")
    commit = fleet.report("reconcile", "--push", "--remote=site", "--base=live", "--token-env=")["commit"]
    assert fleet.git("ls-remote", "--heads", "site") == f"{commit}\trefs/heads/live"


def test_the_summary_is_appended_also_when_the_run_fails_early(fleet, tmp_path):
    declared(fleet)
    (summary := tmp_path / "summary.md").write_text("An earlier step\n")
    printed = fleet.run("reconcile", "--summary-file", summary, "--format", "markdown").stdout
    assert "16 nodes" in printed
    assert summary.read_text() == f"An earlier step\n{printed.rstrip()}\n\n"
    fleet.write(".git/MERGE_HEAD", "")
    fleet.run("reconcile", "--summary-file", summary, status=1)
    assert "a merge is in progress" in summary.read_text()


def test_clusters_are_discovered_side_by_side_and_reported_in_order(fleet, tmp_path):
    for name, other in ("ab", "ba"):
        command = [sys.executable, "-c", MEET, tmp_path / name, tmp_path / other]
        fleet.declare(name, discovery=[{"source": "slurm", "command": command, "timeoutSeconds": 60}])
    # It ends first, while the others still wait for their commands.
    declared(fleet, "c")
    clusters = json.loads(fleet.run("reconcile", "--format", "json").stdout)["clusters"]
    assert [cluster["name"] for cluster in clusters] == ["a", "b", "c"]
    assert fleet.git("log", "-3", "--reverse", "--format=%<(3,trunc)%s").split() == ["a..", "b..", "c.."]


def between_rounds(monkeypatch, *steps):
    """Each wait takes no time and does one step. The one after the last gets SIGTERM."""
    left, clock = [*steps, lambda: signal.raise_signal(signal.SIGTERM)], [0]

    def wait(self, seconds):
        if seconds:
            clock[0] += seconds
            left.pop(0)()
        return set()

    monkeypatch.setattr(Wakeups, "now", lambda self: clock[0])
    monkeypatch.setattr(Wakeups, "wait", wait)


def test_a_watch_outlives_failed_rounds_and_reads_declarations_afresh(fleet, monkeypatch):
    def repair():
        declare(fleet, outputs={"slurm": {}, "graph": {}})
        cable(fleet, THREE_RACKS)
        commit_all(fleet)

    handler = signal.getsignal(signal.SIGTERM)
    between_rounds(monkeypatch, lambda: fleet.put("cluster.yaml", "spec: ["), lambda: declared(fleet), repair)
    log = fleet.run("reconcile", "--watch").stderr
    assert "there is no clusters/NAME/cluster.yaml" in log
    assert "clusters/demo/cluster.yaml:" in log
    assert "gpu-24" in fleet.rendered("graph.json")
    assert signal.getsignal(signal.SIGTERM) == handler


def signalled_before(monkeypatch, owner, name, *numbers):
    original = getattr(owner, name)

    def wrapped(*arguments):
        for number in numbers:
            signal.raise_signal(number)
        return original(*arguments)

    monkeypatch.setattr(owner, name, wrapped)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_signals_in_the_middle_of_a_commit_let_it_finish(fleet, monkeypatch, number):
    declared(fleet)
    signalled_before(monkeypatch, Repository, "refresh_index", number, number)
    assert "Committed as" in fleet.run("reconcile", "--watch").stdout
    assert (fleet.commits(), fleet.git("status", "--porcelain")) == (2, "")


@pytest.mark.parametrize(("signals", "commits"), [(1, 2), (2, 1)])
def test_only_a_second_signal_abandons_a_scan(fleet, monkeypatch, signals, commits):
    declared(fleet)
    signalled_before(monkeypatch, pipeline, "discover", *[signal.SIGINT] * signals)
    assert fleet.run("reconcile", "--watch").stderr.endswith("Stopped.\n")
    assert (fleet.commits(), fleet.git("status", "--porcelain")) == (commits, "")
