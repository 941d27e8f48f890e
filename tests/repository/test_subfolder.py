"""A fleet in a subfolder of a repository that holds other things too."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from gitopsgen import reconcile as api
from gitopsgen.cli import main
from gitopsgen.errors import InputError
from gitopsgen.model.fleet_folder import FleetFolder
from tests.publish.faults import doomed
from tests.support.fleet import ARGOCD
from tests.support.remotes import Clone, tip
from tests.support.sick_fabric import scan
from tests.support.small_cluster import (
    CONF,
    LOCK,
    MANY_MOVED,
    THREE_RACKS,
    WITH_APPLICATIONS,
    cable,
    commit_all,
    declared,
    reconciled,
)

PLAIN, ODD = "infra/topology", ":My [GPU] fleet*/$v2.lock"


@pytest.fixture
def run_in(monkeypatch):
    def run(folder, *arguments, status=0):
        monkeypatch.chdir(folder)
        result = CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def inner(fleet):
    reconciled(made := fleet.subfolder(PLAIN), outputs=WITH_APPLICATIONS)
    return made


def with_remote(fleet, tmp_path):
    fleet.git("init", "--quiet", "--bare", "--initial-branch=main", bare := tmp_path / "remote.git")
    fleet.git("remote", "add", "origin", bare)
    fleet.git("push", "--quiet", "origin", "main")
    return Clone(bare, tmp_path / "person")


def move(fleet, folder=PLAIN):
    moved = fleet.subfolder(folder)
    fleet.git("mv", "clusters", folder)
    return moved


@pytest.mark.parametrize("folder", [PLAIN, ODD])
def test_a_commit_holds_the_fleets_files_alone_and_applications_start_at_the_root(fleet, folder):
    declared(inner := fleet.subfolder(folder), outputs=WITH_APPLICATIONS, stack={"service": "kind"})
    fleet.write("staged.txt", "somebody's work")
    fleet.git("add", "staged.txt")
    inner.run("reconcile")
    committed = fleet.git("show", "--format=", "--name-only", "-z").strip("\0").split("\0")
    assert f"{folder}/{LOCK}" in committed
    assert [path for path in committed if not path.startswith(f"{folder}/clusters/demo/")] == []
    assert re.fullmatch(rf"demo: .* \(in {re.escape(folder)}\)", fleet.git("log", "-1", "--format=%s"))
    assert fleet.git("status", "--porcelain") == "A  staged.txt"
    specs = [application["spec"] for application in inner.objects("argocd")]
    paths = [spec["source"]["path"] for spec in specs if "source" in spec]
    values = [file for spec in specs if "sources" in spec for file in spec["sources"][0]["helm"]["valueFiles"]]
    assert paths
    assert values
    paths += [file.removeprefix("$values/").replace("$$", "$") for file in values]
    assert [path for path in paths if not (fleet.root / path).exists()] == []
    inner.run("validate")
    assert inner.report("reconcile")["commit"] is None


@pytest.mark.parametrize("folder", [PLAIN, ODD])
@pytest.mark.slow
def test_every_reading_command_answers_as_at_the_root_from_wherever_it_runs(fleet, folder, run_in):
    fleets = fleet, fleet.subfolder(folder)
    for one in fleets:
        reconciled(one)
    fleet.git("tag", "before")
    for one in fleets:
        cable(one, THREE_RACKS)
        commit_all(one)
        one.run("reconcile")
    top = fleets[1].root
    places = [
        (top,),
        (top / "clusters/demo",),
        (fleet.root, "--repo", folder),
        (fleet.root, "--repo", top / "clusters"),
    ]
    commands = (
        "plan",
        "render --check",
        "validate",
        "health",
        "diff before",
        "list --changed-since before",
        "show demo --revision before",
        "capacity demo",
        "query demo spec.outputs",
    )
    for index, command in enumerate(commands):
        arguments = [*command.split(), "--format", "json"]
        expected = fleet.run(*arguments).stdout
        for place, *flags in (places[0], places[1 + index % 3]):
            assert run_in(place, *arguments, *flags).stdout == expected, command
    assert "8 nodes added" in run_in(top, "diff", "before").stdout
    assert "came     in leaf-3" in run_in(top, "history", "demo", "gpu-17").stdout


def test_the_python_api_takes_the_top_and_says_where_the_fleets_are(fleet, inner):
    cable(inner, THREE_RACKS)
    [outcome] = api.reconcile(inner.root)
    assert outcome.commit == fleet.git("rev-parse", "HEAD")
    assert CONF in outcome.plan.files.changed
    with pytest.raises(InputError, match=PLAIN):
        api.plan(fleet.root)


@pytest.mark.parametrize("command", ["list", "plan", "reconcile", "diff HEAD", "init new --source model"])
def test_above_the_fleets_a_command_says_which_there_are(fleet, inner, run_in, command):
    fleet.subfolder("lab one")
    fleet.write(".github/workflows/gitopsgen.yaml", "name: Run it\non: push\njobs: {}\n")
    said = run_in(fleet.root, *command.split(), status=1).stderr
    assert "has fleets in infra/topology, 'lab one'. Go there, or give --repo infra/topology." in said
    assert "--repo topology" in run_in(fleet.root / "infra", *command.split(), status=1).stderr


def test_the_search_passes_another_tools_file_and_stops_at_the_repositorys_root(fleet, run_in):
    declared(fleet)
    fleet.write("../gitopsgen.yaml", "apiVersion: gitopsgen/v1\nkind: Fleet\n")
    fleet.write("deploy/gitopsgen.yaml", "apiVersion: apps/v1\nkind: Deployment\n")
    assert "demo" in run_in(fleet.root / "deploy", "list").stdout


def test_a_subfolder_without_the_file_is_read_and_never_committed(fleet):
    declared(inner := fleet.subfolder(PLAIN))
    (inner.root / "gitopsgen.yaml").unlink()
    assert "16 nodes" in inner.run("plan").stdout
    assert "give it a gitopsgen.yaml" in inner.run("reconcile", status=1).stderr


@pytest.mark.parametrize("place", [".", "infra", PLAIN, f"{PLAIN}/clusters/demo"])
@pytest.mark.parametrize("broken", ["gitopsgen.yaml", "clusters/demo/cluster.yaml", "clusters/demo/model.yaml"])
def test_the_path_in_an_error_opens_from_the_current_folder(fleet, run_in, place, broken):
    declared(inner := fleet.subfolder(PLAIN))
    inner.write(broken, "spec: [")
    said = run_in(fleet.root / place, "plan", "--repo", inner.root, status=1).stderr
    assert Path(re.search(r"(\S+):\d+: ", said)[1]).samefile(inner.root / broken)


def test_the_path_in_a_health_report_opens_from_the_current_folder(fleet, run_in):
    inner = fleet.subfolder(PLAIN)
    inner.declare(health={"accept": [{"kind": "missing-link", "reason": "known"}]})
    scan(inner)
    report = run_in(fleet.root, "health", "--repo", PLAIN).stdout
    assert re.search(r"(\S+):\d+: the accepted", report)[1] == f"{PLAIN}/clusters/demo/cluster.yaml"


def test_the_command_in_an_error_runs_as_printed(fleet, run_in):
    reconciled(inner := fleet.subfolder("our fleet"))
    (inner.root / LOCK).unlink()
    said = run_in(fleet.root, "plan", "--repo", "our fleet", status=1).stderr
    subprocess.run(["bash", "-c", re.search("`(git checkout .*?)`", said)[1]], check=True)
    inner.run("plan")


def test_a_fleet_file_that_is_not_committed_is_named(fleet, inner):
    inner.write("gitopsgen.yaml", "# Ours\napiVersion: gitopsgen/v1\nkind: Fleet\n")
    cable(inner, THREE_RACKS)
    assert "gitopsgen.yaml is not committed" in inner.run("reconcile").stderr


def test_a_rendered_file_that_was_committed_with_crlf_is_found(inner):
    inner.write(CONF, (inner.root / CONF).read_bytes().replace(b"\n", b"\r\n"))
    commit_all(inner)
    inner.run("render", "--check", status=3)


def test_what_a_killed_run_wrote_is_put_back_also_after_another_fleet_has_run(fleet, inner):
    declared(fleet)
    approved = (inner.root / LOCK).read_text()
    cable(inner, MANY_MOVED)
    commit_all(inner)
    doomed(inner, "before git update-ref", "alone", "--allow-large-change")
    assert (inner.root / LOCK).read_text() != approved
    fleet.run("reconcile")
    inner.run("reconcile", status=4)
    assert (inner.root / LOCK).read_text() == approved


@pytest.mark.parametrize("folder", [PLAIN, ODD])
def test_an_input_outside_the_fleet_counts_as_the_clusters_and_its_newest_version_is_read(fleet, tmp_path, folder):
    inner = fleet.subfolder(folder)
    declared(inner)
    (inner.root / "clusters/demo/model.yaml").rename(fleet.root / "model.yaml")
    inner.declare(discovery=[{"source": "model", "file": "../../../../model.yaml"}])
    commit_all(fleet)
    inner.run("reconcile")
    person = with_remote(fleet, tmp_path)
    cable(person, THREE_RACKS)
    (person.root / "clusters/demo/model.yaml").replace(person.root / "model.yaml")
    listed = person.subfolder(folder).run("list", "--changed-since", "HEAD", "--format", "json").stdout
    assert [cluster["name"] for cluster in json.loads(listed)["clusters"]] == ["demo"]
    person.publish()
    assert "8 nodes added" in inner.run("reconcile", "--push").stdout
    assert tip(fleet) == fleet.git("rev-parse", "HEAD")
    assert fleet.git("log", "-1", "--format=%s").endswith(f"(in {folder})")


def test_a_sparse_clone_of_one_fleet_commits_without_losing_the_rest(fleet, tmp_path):
    reconciled(fleet)
    declared(fleet.subfolder(PLAIN))
    person = with_remote(fleet, tmp_path)
    person.git("sparse-checkout", "set", PLAIN)
    inner = person.subfolder(PLAIN)
    inner.write(LOCK, (fleet.root / LOCK).read_text())
    inner.run("reconcile")
    assert person.git("diff", "--name-only", "HEAD~1", "HEAD", "--", f":!{PLAIN}") == ""
    assert person.git("status", "--porcelain") == ""


def test_a_change_elsewhere_in_the_repository_touches_no_cluster(fleet, inner):
    for path in ("templates/ours.j2", "clusters/demo/notes.txt", "requirements-gitopsgen.txt"):
        fleet.write(path, "text")
    assert "demo" not in inner.run("list", "--changed-since", "HEAD").stdout


def test_a_moved_fleet_keeps_its_lock_and_its_names_and_only_its_applications_change(fleet):
    fleet.run("init", "other", "--source", "model", "--repo-url", ARGOCD["repoURL"])
    fleet.git("clean", "-dq", "--force", "clusters")
    reconciled(fleet, outputs=WITH_APPLICATIONS)
    names = [item["metadata"]["name"] for item in fleet.objects("argocd")]
    moved = move(fleet)
    fleet.git("mv", "bootstrap.yaml", PLAIN)
    assert "the move is not committed" in moved.run("reconcile", status=1).stderr
    commit_all(fleet)
    said = moved.run("validate", status=1).stderr
    assert "After a move, run `gitopsgen render`" in said
    assert f'Set the path to "{PLAIN}/clusters"' in said
    moved.run("reconcile")
    assert fleet.git("show", "--format=", "--name-only") == f"{PLAIN}/clusters/demo/rendered/argocd/nfd-000.yaml"
    assert [item["metadata"]["name"] for item in moved.objects("argocd")] == names


def test_history_diff_and_show_reach_back_over_two_moves(fleet):
    reconciled(fleet)
    first = fleet.git("rev-parse", "HEAD")
    cable(fleet, THREE_RACKS)
    fleet.run("reconcile")
    second = fleet.git("rev-parse", "HEAD")
    move(fleet, "first")
    commit_all(fleet)
    fleet.git("mv", "first", "second place")
    commit_all(fleet)
    moved = fleet.subfolder("second place")
    moved.run("diff", second, "--exit-code")
    assert "demo: 8 nodes added" in moved.run("diff", first).stdout
    assert "demo: 8 nodes added" in moved.run("diff", first, second).stdout
    assert "gpu-[09-16]" in moved.run("show", "demo", "--revision", first).stdout
    events = json.loads(moved.run("history", "demo", "gpu-17", "--format", "json").stdout)["events"]
    assert [event["commit"] for event in events] == [second]
    fleet.git("checkout", "--quiet", second)
    fleet.run("diff", "HEAD", "main", "--exit-code")


def test_a_copy_of_another_fleets_cluster_has_no_past(fleet):
    reconciled(fleet)
    before = fleet.git("rev-parse", "HEAD")
    reconciled(inner := fleet.subfolder(PLAIN))
    assert "cluster added" in inner.run("diff", before).stdout
    [event] = json.loads(inner.run("history", "demo", "gpu-01", "--format", "json").stdout)["events"]
    assert event["commit"] == fleet.git("rev-parse", "HEAD")


def test_each_folder_has_an_id_of_its_own_that_git_and_kubernetes_take():
    folders = ["a/b", "a-b", "a.b", "a b", "A/b", "a/lock", "-a", "a--b", "ü", "ö", ODD, "x" * 41, "y/" + "x" * 41]
    ids = [FleetFolder(folder).id for folder in folders]
    assert ids[:2] == ["a.b", "a-b"]
    assert len(set(ids)) == len(ids)
    for folder in map(FleetFolder, folders):
        assert re.fullmatch(r"[a-z0-9]([a-z0-9.-]{0,38}[a-z0-9])?", folder.id)
        subprocess.run(["git", "check-ref-format", f"refs/heads/{folder.branch_prefix}demo"], check=True)


@pytest.mark.parametrize("folder", ["two\nlines", os.fsdecode(b"caf\xe9")], ids=["newline", "Latin-1"])
def test_a_folder_whose_name_is_not_text_is_refused(fleet, folder):
    assert "printable UTF-8" in fleet.subfolder(folder).run("list", status=1).stderr
