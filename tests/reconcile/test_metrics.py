import re
import shutil
from dataclasses import replace

import pytest

from gitopsgen.reconcile import Outcome, plan
from gitopsgen.reconcile.metrics import record
from tests.support.sick_fabric import scan, sound
from tests.support.small_cluster import MANY_MOVED, cable, declared, reconciled

SUCCESS, RUN, STATUS = "last_success_timestamp_seconds", "last_run_timestamp_seconds", "last_run_status"
COUNTS = ("placed_nodes", "held_nodes", "unplaced_nodes")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "gitopsgen.prom"


@pytest.fixture
def measure(fleet, file):
    def run(*flags, status=0):
        fleet.run("reconcile", "--metrics-file", file, *flags, status=status)
        found = {}
        for gauge, cluster, value in re.findall(r'^gitopsgen_(\w+)\{cluster="(.*)"\} (.+)$', file.read_text(), re.M):
            if gauge != "faults" and "job" not in gauge:
                found.setdefault(cluster, {})[gauge] = float(value)
        return found

    return run


def test_nodes_are_counted(fleet, measure):
    reconciled(fleet, inventory={"source": "list", "nodes": "gpu-[01-19]"})
    cable(fleet, {"leaf-1": "gpu-[03-08]", "leaf-2": "gpu-[09-16]"})
    demo = measure()["demo"]
    assert [demo[gauge] for gauge in (*COUNTS, STATUS)] == [16, 2, 3, 0]
    assert demo[SUCCESS] == demo[RUN] > demo["last_run_duration_seconds"] > 0


@pytest.mark.parametrize(
    ("spoil", "status"),
    [
        (lambda fleet: fleet.put("model.yaml", "blocks: ["), 1),
        (lambda fleet: cable(fleet, MANY_MOVED), 4),
        (lambda fleet: fleet.write(".git/MERGE_HEAD", ""), 1),
    ],
    ids=["discovery", "guard", "before any cluster"],
)
def test_the_last_success_survives_a_failure(fleet, measure, spoil, status):
    declared(fleet)
    before = measure()["demo"]
    spoil(fleet)
    after = measure(status=status)["demo"]
    assert [after[gauge] for gauge in (SUCCESS, *COUNTS, STATUS)] == [before[SUCCESS], 16, 0, 0, status]
    assert after[RUN] > before[RUN]


def test_another_cluster_keeps_its_values_until_it_leaves_the_fleet(fleet, measure):
    declared(fleet, "a")
    declared(fleet, "b")
    first = measure("--cluster=a")
    assert measure("--cluster=b")["a"] == first["a"]
    shutil.rmtree(fleet.root / "clusters/a")
    assert list(measure()) == ["b"]


def test_closing_a_removed_clusters_pull_request_drops_its_values(fleet, measure, file):
    declared(fleet)
    assert "demo" in measure()
    record(file, [Outcome("demo", notes=("closed",))], 1, whole_fleet=False)
    assert "demo" not in file.read_text()
    assert "demo" in measure()


def test_a_fleet_with_no_cluster_still_gives_something_to_alert_on(fleet, measure):
    nameless = measure(status=1)[""]
    assert (nameless[SUCCESS], nameless[STATUS]) == (0, 1)
    declared(fleet)
    assert list(measure()) == ["demo"]


def test_a_name_stays_inside_its_label(measure):
    for _ in range(2):
        assert list(measure("--cluster", 'a"}\n\\', status=1)) == ['a\\"} \\\\']


def test_a_reader_keeps_a_whole_file_and_nothing_is_left_beside_it(fleet, measure, file):
    declared(fleet)
    measure()
    old = file.read_text()
    with file.open() as reader:
        measure()
        assert reader.read() == old != file.read_text()
    assert sorted(path.name for path in file.parent.iterdir()) == ["fleet", file.name]


def test_a_file_of_something_else_is_kept(fleet, file):
    declared(fleet)
    file.write_text("node_boot_time 1\n")
    assert "holds no metrics of gitopsgen" in fleet.run("reconcile", "--metrics-file", file, status=1).stderr
    assert file.read_text() == "node_boot_time 1\n"


def test_a_file_that_cannot_be_written_fails_the_run_after_its_report(fleet, tmp_path):
    declared(fleet)
    result = fleet.run("reconcile", "--metrics-file", tmp_path / "missing/m.prom", status=1)
    assert "Committed as" in result.stdout
    assert "cannot write the metrics to" in result.stderr


def faults(file):
    return dict(re.findall(r'^gitopsgen_faults\{cluster="demo",(.*)\} ([1-9].*)$', file.read_text(), re.M))


def test_faults_are_counted_by_kind_and_outlast_a_failed_scan(fleet, measure, file):
    sound(fleet)
    scan(fleet, "gpu-001 mlx5_0", "gpu-010 mlx5_1")
    demo = measure()["demo"]
    assert (demo["links_seen"], demo["health_judged"], demo["accepted_faults"]) == (126, 1, 0)
    fleet.put("dump.txt", "")
    measure(status=1)
    assert faults(file) == {'kind="missing-link",severity="error"': "2"}
    scan(fleet)
    measure()
    assert faults(file) == {}
    assert 'kind="missing-link",severity="error"} 0' in file.read_text()


def test_a_source_with_no_cables_has_no_count_of_faults(fleet, measure, file):
    declared(fleet)
    assert measure()["demo"]["health_judged"] == 0
    assert "gitopsgen_faults{" not in file.read_text()


def test_a_change_awaits_review_behind_a_guard_or_in_a_pull_request(fleet, measure, file):
    reconciled(fleet)
    cable(fleet, MANY_MOVED)
    assert measure(status=4)["demo"]["change_awaiting_review"] == 1
    assert measure("--allow-large-change")["demo"]["change_awaiting_review"] == 0
    record(file, [replace(plan(fleet.root)[0], pull_request="https://example.com/1")], 1, whole_fleet=True)
    assert 'change_awaiting_review{cluster="demo"} 1' in file.read_text()
