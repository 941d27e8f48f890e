import re

import pytest
from click.testing import CliRunner

from gitopsgen.cli import COMMANDS, main
from gitopsgen.errors import InternalError
from gitopsgen.reconcile import pipeline, plan
from tests.support.fabric import fat_tree
from tests.support.small_cluster import declared, reconciled


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_takes_the_flag(command):
    assert "-v, --verbose" in CliRunner().invoke(main, [command, "--help"]).output


def test_no_summary_in_the_help_is_cut_short():
    assert "...\n" not in CliRunner().invoke(main, ["--help"]).output.partition("Commands:")[2]


def test_each_stage_shows_with_its_time_and_its_cluster(fleet):
    declared(fleet)
    log = fleet.run("reconcile", "-v").stderr
    stages = re.findall(r"demo: (\w+) took \d+\.\d\d s", log)
    assert [*dict.fromkeys(stages)] == ["discover", "health", "settle", "render", "validate", "compare", "commit"]


def files_read(result):
    return re.findall(r"(?m)^\[.*?\] (?:demo: )?reading (.+)$", result.stderr)


def test_each_file_read_from_the_work_tree_is_named(fleet):
    reconciled(fleet)
    files = fleet.git("ls-files", "clusters/demo/rendered", "clusters/demo/*.lock.yaml", "*/cluster.yaml").split()
    assert len(files) > 2
    assert set(files) <= set(files_read(fleet.run("render", "-v")))


def test_a_file_read_from_a_commit_is_named_with_the_commit(fleet):
    reconciled(fleet)
    commit = fleet.git("rev-parse", "HEAD")
    log = files_read(fleet.run("show", "demo", "--revision", "HEAD", "-v"))
    assert f"clusters/demo/topology.lock.yaml from commit {commit[:12]}" in log


def test_the_metrics_file_is_named_once_there_is_one_to_read(fleet, tmp_path):
    declared(fleet)
    file = str(tmp_path / "gitopsgen.prom")
    first, second = (files_read(fleet.run("reconcile", "--metrics-file", file, "-v")) for _ in range(2))
    assert (file in first, file in second) == (False, True)


def test_adopt_names_the_file_that_it_reads(fleet, tmp_path):
    declared(fleet)
    (conf := tmp_path / "topology.conf").write_text("SwitchName=old Nodes=gpu-01\n")
    assert any(path.endswith("topology.conf") for path in files_read(fleet.run("adopt", "demo", str(conf), "-v")))


@pytest.mark.parametrize("flag", ["-v", "-vv", "--verbose"])
def test_standard_output_stays_the_same_and_the_next_run_is_quiet(fleet, flag):
    declared(fleet)
    loud, quiet = fleet.run("plan", flag), fleet.run("plan")
    assert (loud.stdout, bool(loud.stderr), quiet.stderr) == (quiet.stdout, True, "")


def test_twice_gives_the_reason_for_each_tier_and_group(fleet):
    fabric = fat_tree(units=2, spines=1)
    fabric.recable("gpu-001 mlx5_3", "su-02-leaf-3")
    fleet.declare()
    fleet.put("dump.txt", fabric.dump())
    assert "is at tier" not in fleet.run("plan", "-v").stderr
    log = fleet.run("plan", "-vv").stderr
    assert "switch su-01-leaf-0 is at tier 0, in su-01-leaf: it has 4 cables to hosts" in log
    assert "switch pod-1-spine-0 is at tier 1, in pod-1-spine-0: most uplinks of su-01-leaf,su-02-leaf lead" in log
    assert "node gpu-001 is in su-01-leaf: it has 3 of its 4 cables to su-01-leaf-[0-2]" in log


def test_twice_names_the_source_that_gave_a_node_its_path(fleet):
    declared(fleet)
    assert "node gpu-01 is in leaf-1: the source model says so" in fleet.run("plan", "-vv").stderr


def test_twice_gives_the_traceback_of_an_expected_failure(fleet):
    fleet.declare()
    assert "Traceback" not in fleet.run("plan", "-v", status=1).stderr
    assert "in discover" in fleet.run("plan", "-vv", status=1).stderr


@pytest.fixture
def bug(fleet, monkeypatch):
    """Makes a stage fail for the cluster `a`, with a secret in the exception."""

    def break_stage(name):
        sound = getattr(pipeline, name)

        def broken(cluster, *arguments):
            if cluster.name == "a":
                raise KeyError("s3cret".upper())
            return sound(cluster, *arguments)

        monkeypatch.setattr(pipeline, name, broken)

    for cluster in ("a", "b"):
        declared(fleet, cluster)
    return break_stage


@pytest.mark.bug
@pytest.mark.parametrize("stage", ["discover", "render"])
def test_an_unexpected_exception_is_called_a_bug_and_the_other_clusters_go_on(fleet, bug, stage):
    bug(stage)
    result = fleet.run("reconcile", status=1)
    assert result.stderr.startswith("a: unexpected KeyError. This is a bug in gitopsgen. Run again with -vv")
    assert len(fleet.paths("b")) == 16
    log = fleet.run("reconcile", "-vv", status=1).stderr
    assert ("in broken" in log, "S3CRET" in log) == (True, False)


@pytest.mark.bug
def test_a_program_gets_the_unexpected_exception_as_the_cause(fleet, bug):
    bug("render")
    a, b = plan(fleet.root)
    assert (type(a.error), type(a.error.__cause__), b.error) == (InternalError, KeyError, None)


@pytest.mark.bug
def test_a_bug_outside_any_cluster_is_reported_the_same_way(fleet, monkeypatch):
    reconciled(fleet)
    monkeypatch.setattr("gitopsgen.plan.topology_view.topology_text", None)
    assert fleet.run("show", "demo", status=1).stderr.startswith("unexpected TypeError. This is a bug in gitopsgen.")
