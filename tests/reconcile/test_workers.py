"""A fleet's run in worker processes: forked, as the command line does on Linux, and started afresh, as elsewhere."""

import fcntl
import json
import os
import pickle
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from gitopsgen.errors import InputError, InternalError
from gitopsgen.logs import as_failure
from gitopsgen.reconcile import local, workers
from tests.support.fabric import fat_tree
from tests.support.remotes import Clone, before_pushes, seed, tip
from tests.support.shared import PROJECT
from tests.support.small_cluster import THREE_RACKS, TWO_RACKS, cable, commit_all, declare

pytestmark = pytest.mark.slow

NAMES = ("a", "b", "c")
# It has no `__main__` guard. Its arguments are the number of cores, how workers start, and the command line.
PROGRAM = """
import sys, threading
from gitopsgen.__main__ import run
from gitopsgen.formats import worker
from gitopsgen.reconcile import workers
worker.MAX_CPU_SECONDS = 100
cores, start = int(sys.argv.pop(1)), sys.argv.pop(1)
workers.usable_cores = lambda: cores
if start == "spawned":
    threading.Thread(target=threading.Event().wait, daemon=True).start()
run()
"""
both_ways = pytest.mark.parametrize("start", ["forked", "spawned"])


@pytest.fixture(autouse=True)
def _two_workers(monkeypatch):
    monkeypatch.delenv(workers.LIMIT_VARIABLE)
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)


def launch(fleet, start, *arguments, cores=2):
    (script := fleet.root.parent / "program.py").write_text(PROGRAM)
    command = [sys.executable, script, str(cores), start, *arguments, "--repo", fleet.root]
    env, pipe = os.environ | {"PYTHONPATH": str(PROJECT)}, subprocess.PIPE
    return subprocess.Popen(command, env=env, stdout=pipe, stderr=pipe, text=True, start_new_session=True)


def scanned_by(fleet, **scripts):
    """Each cluster's scan runs its shell script in the cluster's folder, and then prints a dump."""
    (dump := fleet.root.parent / "dump.txt").write_text(fat_tree(pods=1, units=2, hosts=4, rails=1).dump())
    for name, script in scripts.items():
        fleet.declare(name, discovery=[{"source": "infiniband", "command": ["sh", "-c", f"{script}\ncat {dump}"]}])
    commit_all(fleet)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def waiting_scans(fleet, start, *arguments, names=NAMES, cores=2):
    """A run whose scans all wait for the file `go`, and the ids of the scans' processes and of their parents."""
    marks = fleet.root.parent
    script = f"echo $$ $PPID > {marks}/$$.tmp; mv {marks}/$$.tmp {marks}/$$.ids; "
    scanned_by(
        fleet, **dict.fromkeys(names, f"{script}until [ -e {marks}/go ] || [ ! -d {marks} ]; do sleep 0.1; done")
    )
    run = launch(fleet, start, "reconcile", *arguments, cores=cores)
    until(lambda: len(list(marks.glob("*.ids"))) == len(names))
    scans, parents = zip(*(map(int, file.read_text().split()) for file in marks.glob("*.ids")), strict=True)
    return run, set(scans), set(parents)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def children(*parents):
    found = []
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(file.read_text().rpartition(") ")[2].split()[1]) in parents:
                found.append((int(file.parent.name), file.with_name("cmdline").read_text()))
    return dict(found)


def subjects(fleet, count, branch="HEAD"):
    return [
        line.split(":")[0] for line in fleet.git("log", "--reverse", "--format=%s", f"-{count}", branch).split("\n")
    ]


@both_ways
def test_reports_commits_and_logs_keep_their_order_and_names_when_the_first_scan_ends_last(fleet, start):
    mark = fleet.root.parent / "c-is-scanned"
    scanned_by(fleet, a=f"until [ -e {mark} ]; do sleep 0.1; done", b="exit 7", c=f"touch {mark}")
    run = launch(fleet, start, "reconcile", "-v", "--format", "json")
    report, log = run.communicate(timeout=60)
    assert (run.returncode, subjects(fleet, 2), fleet.git("status", "--porcelain")) == (1, ["a", "c"], "")
    assert [cluster["name"] for cluster in json.loads(report)["clusters"]] == list(NAMES)
    for line in ("starting 2 worker processes", "] a: render took", "] c: render took", "failed with status 7"):
        assert line in log


@pytest.mark.parametrize(("cores", "processes"), [(1, 1), (2, 2)])
def test_eight_scans_wait_side_by_side(fleet, cores, processes):
    run, _, parents = waiting_scans(fleet, "forked", names="abcdefgh", cores=cores)
    (fleet.root.parent / "go").touch()
    run.communicate(timeout=60)
    assert (run.returncode, len(parents), run.pid in parents) == (0, processes, cores == 1)


@both_ways
def test_a_cluster_that_kills_its_worker_stops_no_other(fleet, start):
    mark = fleet.root.parent / "killed"
    wait = f"touch {mark}.$$; until [ -e {mark} ]; do sleep 0.1; done"
    kill = f"until [ $(ls {mark}.* | wc -l) -ge 3 ]; do sleep 0.1; done; kill -9 $PPID; touch {mark}"
    scanned_by(fleet, a=wait, b=kill, c=wait, d=wait)
    run = launch(fleet, start, "reconcile")
    _, complaint = run.communicate(timeout=60)
    assert (run.returncode, subjects(fleet, 3)) == (1, ["a", "c", "d"])
    assert "b: its worker process was killed by signal 9, also on a second try" in complaint


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize(
    ("start", "number"),
    [("forked", signal.SIGINT), ("forked", signal.SIGTERM), ("forked", signal.SIGKILL), ("spawned", signal.SIGINT)],
)
def test_a_stopped_run_leaves_no_process(fleet, start, number):
    run, scans, parents = waiting_scans(fleet, start)
    assert all(map(is_running, scans | parents))
    os.killpg(run.pid, number)
    assert "Traceback" not in run.communicate(timeout=60)[1]
    until(lambda: not any(map(is_running, scans | parents)))
    assert fleet.commits() == 1


@both_ways
def test_the_workers_of_a_killed_run_do_not_hold_its_lock(fleet, start):
    run, _, parents = waiting_scans(fleet, start)
    folder = os.open(fleet.root, os.O_RDONLY)
    try:
        for pid in parents:
            os.kill(pid, signal.SIGSTOP)
        run.kill()
        run.wait()
        fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
    finally:
        os.close(folder)
        for pid in parents:
            os.kill(pid, signal.SIGCONT)
        run.communicate(timeout=60)


def test_a_watch_finishes_its_round_after_ctrl_c(fleet):
    run, _, _ = waiting_scans(fleet, "spawned", "--watch")
    os.killpg(run.pid, signal.SIGINT)
    (fleet.root.parent / "go").touch()
    run.communicate(timeout=60)
    assert (run.returncode, subjects(fleet, 3)) == (0, list(NAMES))


@pytest.fixture
def three(fleet):
    for name in NAMES:
        declare(fleet, name)
        cable(fleet, TWO_RACKS, name)
    commit_all(fleet)
    return fleet


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_ctrl_c_ends_a_template_that_is_still_running(three):
    three.write("templates/readme/README.md.j2", "{% for _ in range(99999) %}" * 2 + "{% endfor %}" * 2)
    run, templates = launch(three, "forked", "plan"), set()

    def one_runs():
        templates.update(pid for pid, command in children(*children(run.pid)).items() if "serve()" in command)
        return templates

    until(one_runs)
    os.killpg(run.pid, signal.SIGINT)
    run.communicate(timeout=60)
    until(lambda: not any(map(is_running, templates)))


def test_each_command_prints_the_same_as_without_workers(three, monkeypatch):
    three.run("reconcile")
    cable(three, THREE_RACKS, "a")
    three.put("cluster.yaml", "spec: [", "b")
    three.put("rendered/slurm/topology.conf", "# mine\n", "c")
    commands = [("plan", "--format", "markdown"), ("health",), ("validate",), ("render", "--check")]
    with_workers = [three.run(*command, status=1).stdout for command in commands]
    three.run("render", status=1)
    assert "gpu-" in three.rendered("slurm/topology.conf", "c")
    three.put("rendered/slurm/topology.conf", "# mine\n", "c")
    monkeypatch.setenv(workers.LIMIT_VARIABLE, "1")
    assert [three.run(*command, status=1).stdout for command in commands] == with_workers


def test_a_cluster_is_planned_again_if_a_person_commits_to_it_while_it_waits_its_turn(three, monkeypatch):
    check = local._is_overtaken

    def late(change, head):
        if change.outcome.cluster == "b":
            cable(three, THREE_RACKS, "b")
            commit_all(three)
        return check(change, local.Checkout(three.root).head())

    # Its scan ends before a's, so it is planned against the commit before a's.
    mark = three.root.parent / "b-is-planned"
    scanned_by(three, a=f"until [ -e {mark} ]; do sleep 0.1; done")
    monkeypatch.setattr(local, "_is_overtaken", late)
    call = workers.Workers.call
    monkeypatch.setattr(
        workers.Workers, "call", lambda *given: (done := call(*given), done.name == "b" and mark.touch())[0]
    )
    three.run("reconcile")
    assert (len(three.paths("b")), three.git("status", "--porcelain")) == (24, "")


def test_a_push_uses_a_template_that_arrived_after_the_cluster_was_planned(fleet, tmp_path, monkeypatch):
    fleet.git("init", "--quiet", "--bare", "--initial-branch=main", str(url := tmp_path / "remote.git"))
    seed(fleet, url, NAMES)
    other = Clone(url, tmp_path / "other")
    other.write("templates/readme/README.md.j2", "Ours\n")
    before_pushes(monkeypatch, other.publish)
    for name in NAMES:
        cable(fleet, THREE_RACKS, name)
    fleet.run("reconcile", "--push")
    assert subjects(fleet, 3, tip(fleet)) == list(NAMES)
    assert all("Ours" in fleet.rendered("README.md", name) for name in NAMES)


@pytest.mark.parametrize(
    ("clusters", "cores", "limit", "count"),
    [(1, 4, "", 0), (9, 1, "", 0), (9, 4, "1", 0), (9, 4, "3", 3), (3, 4, "", 3), (99, 64, "", 8), (99, 16, "32", 16)],
)
def test_there_are_no_more_workers_than_clusters_cores_or_the_limit(monkeypatch, clusters, cores, limit, count):
    monkeypatch.setattr(workers, "usable_cores", lambda: cores)
    monkeypatch.setenv(workers.LIMIT_VARIABLE, limit)
    assert workers.worker_count(clusters) == count


@pytest.mark.parametrize("limit", ["0", "-1", "two", "1.5"])
def test_a_limit_that_is_no_count_is_refused(three, monkeypatch, limit):
    monkeypatch.setenv(workers.LIMIT_VARIABLE, limit)
    assert "GITOPSGEN_WORKERS must be a whole number" in three.run("plan", status=1).stderr


def refusing(error):
    def refuse(*_, **__):
        raise error

    return refuse


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("gitopsgen.reconcile.worker_process._spawn", BlockingIOError(11, "Resource temporarily unavailable")),
        ("threading.Thread.start", RuntimeError("can't start new thread")),
    ],
)
def test_at_the_limit_on_processes_the_run_says_how_to_do_without_workers(three, monkeypatch, name, error):
    monkeypatch.setattr("gitopsgen.reconcile.worker_process._may_fork", lambda: False)
    monkeypatch.setattr(name, refusing(error))
    said = three.run("plan", status=1).stderr
    assert "a: cannot start a worker process" in said and "GITOPSGEN_WORKERS=1" in said
    monkeypatch.setenv(workers.LIMIT_VARIABLE, "1")
    assert three.run("plan").stdout.count("16 nodes added") == len(NAMES)


def test_a_run_needs_no_shared_memory(three, monkeypatch):
    monkeypatch.setattr("multiprocessing.synchronize.SemLock.__init__", refusing(OSError(38, "No /dev/shm")))
    assert three.run("plan").stdout.count("16 nodes added") == len(NAMES)


@pytest.mark.parametrize(("limit", "stage"), [("1", "discovering"), ("2", "discovering and rendering")])
def test_progress_names_all_that_a_worker_does(three, monkeypatch, limit, stage):
    monkeypatch.setenv(workers.LIMIT_VARIABLE, limit)
    first = {}
    local.plan_fleet(local.Checkout(three.root), local.Run(progress=first.setdefault))
    assert first == dict.fromkeys(NAMES, stage)


@pytest.mark.bug
def test_an_error_keeps_its_problems_and_its_cause_on_the_way_back():
    refusal, bug = pickle.loads(pickle.dumps((InputError("one", "two"), as_failure(KeyError("key")))))
    assert (type(refusal), refusal.problems, str(refusal)) == (InputError, ("one", "two"), "one\ntwo")
    assert (type(bug), repr(bug.__cause__)) == (InternalError, "KeyError('key')")
