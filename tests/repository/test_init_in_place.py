"""`init` and `import` in a repository that exists, and the workflows of a fleet in a subfolder."""

import json

import pytest
from click.testing import CliRunner
from ruamel.yaml import YAML

from gitopsgen.cli import main
from gitopsgen.model.fleet_folder import FleetFolder
from tests.support.actions import INSTALL, Job, workflow
from tests.support.small_cluster import commit_all

FOLDER = "infra/topology"
ODD = "It's [a] $(fleet): *#1"
CHECK = ".github/workflows/topology-check.yaml"


def init(folder, *flags, name="demo", status=0):
    result = CliRunner().invoke(main, ["init", name, "--source", "model", "--repo", str(folder), *flags])
    assert result.exit_code == status, result.output
    return result


def test_a_subfolder_gets_a_fleet_file_and_no_repository_and_its_ci_files_go_to_the_root(fleet, monkeypatch):
    fleet.git("remote", "add", "origin", "https://github.com/acme/infra.git")
    monkeypatch.chdir(fleet.root)
    written = sorted(line.removeprefix("wrote ") for line in init(FOLDER).stdout.splitlines())
    assert written == fleet.git("ls-files", "--others").splitlines()
    assert [path for path in written if not path.startswith(f"{FOLDER}/")] == [
        ".github/workflows/topology-check-infra.topology.yaml",
        ".github/workflows/topology-reconcile-infra.topology.yaml",
    ]
    assert f"{FOLDER}/gitopsgen.yaml" in written
    bootstrap = YAML(typ="safe").load(fleet.root / FOLDER / "bootstrap.yaml")
    source = bootstrap["spec"]["source"]
    assert (source["repoURL"], source["path"]) == ("https://github.com/acme/infra.git", f"{FOLDER}/clusters")
    assert bootstrap["metadata"]["name"] == "gitopsgen-fleet-infra.topology"


def test_import_does_the_same(fleet, tmp_path):
    (values := tmp_path / "lab.yaml").write_text("provider: {name: infiniband-bm}\nengine: {name: slurm}\n")
    result = CliRunner().invoke(main, ["import", "topograph", str(values), "--repo", str(fleet.root / FOLDER)])
    assert result.exit_code == 0, result.output
    assert {f"{FOLDER}/gitopsgen.yaml", f"{FOLDER}/clusters/lab/cluster.yaml"} < {*fleet.git("ls-files", "-o").split()}


def test_from_below_a_fleet_a_cluster_joins_it(fleet, monkeypatch):
    init(fleet.root / FOLDER)
    monkeypatch.chdir(fleet.root / FOLDER / "clusters")
    result = CliRunner().invoke(main, ["init", "second", "--source", "model"])
    assert result.stdout == "wrote ./second/cluster.yaml\nwrote ./second/model.yaml\n"
    assert "belongs to the fleet" in init("third", name="third", status=1).stderr


def test_with_no_fleet_and_no_folder_named_it_starts_at_the_root_and_says_so(fleet, monkeypatch):
    (fleet.root / "infra").mkdir()
    monkeypatch.chdir(fleet.root / "infra")
    assert "For a subfolder, give --repo" in CliRunner().invoke(main, ["init", "demo", "--source", "model"]).stderr
    assert (fleet.root / "clusters/demo/cluster.yaml").exists()


@pytest.mark.parametrize("path", [CHECK, "bootstrap.yaml"])
def test_a_file_that_exists_stays_and_what_it_should_hold_is_printed(fleet, tmp_path, path):
    init(tmp_path / "new")
    fleet.write(path, "theirs\n")
    said = init(fleet.root).stderr
    assert (fleet.root / path).read_text() == "theirs\n"
    assert f"{path} exists, and was left as it is" in said
    assert (tmp_path / "new" / path).read_text() in said


def test_workflows_go_to_giteas_own_folder_if_that_is_in_use(fleet):
    fleet.write(".gitea/workflows/build.yaml", "on: push\n")
    init(fleet.root / FOLDER)
    assert len([*fleet.root.glob(".gitea/workflows/topology-*")]) == 2
    assert not (fleet.root / ".github").exists()


def test_a_namesake_in_another_fleet_and_an_ignored_folder_are_named(fleet):
    fleet.write(".gitignore", "build/\n")
    assert "same names" not in init(fleet.root).stderr
    assert "same names" in init(fleet.root / FOLDER).stderr
    said = init(fleet.root / "build/lab", name="lab").stderr
    assert "Git ignores" in said
    assert "same names" not in said


def test_a_folder_that_a_workflow_would_evaluate_is_refused_with_nothing_written(fleet):
    assert "expression" in init(fleet.root / "${{ github.token }}", status=1).stderr
    assert [path.name for path in fleet.root.iterdir()] == [".git"]


def test_the_workflows_of_two_fleets_share_no_name_group_or_required_check(fleet):
    def names(suffix):
        check, reconcile = (workflow(fleet.root, name + suffix) for name in ("check", "reconcile"))
        assert check["on"] == {"pull_request": None, "merge_group": None}
        groups = (part["concurrency"]["group"] for part in (check, reconcile["jobs"]["reconcile"]))
        return {check["name"], reconcile["name"], check["jobs"]["topology"].get("name", "topology"), *groups}

    init(fleet.root)
    init(fleet.root / FOLDER)
    assert len(names("") | names("-infra.topology")) == 10


@pytest.mark.parametrize("folder", [FOLDER, ODD])
@pytest.mark.slow
def test_the_check_runs_in_the_fleets_folder(fleet, tmp_path, folder):
    init(fleet.root / folder)
    inner, name = fleet.subfolder(folder), f"check{FleetFolder(folder).suffix}"
    commit_all(fleet)
    inner.run("reconcile")
    fleet.git("update-ref", "refs/remotes/origin/main", "HEAD")
    defaults = {"defaults": [{"spec": {"outputs": {"graph": {}}}}]}
    inner.write("gitopsgen.yaml", json.dumps({"apiVersion": "gitopsgen/v1", "kind": "Fleet", "spec": defaults}))
    commit_all(fleet)
    assert list(Job(fleet.root, name, "review", {"github.base_ref": "main"}).passed().matrix) == ["demo"]
    assert Job(fleet.root, name, "check", {"matrix.name": "demo"}).run() == "Check that the files are up to date"

    inner.write("requirements-gitopsgen.txt", "")
    job = Job(fleet.root, name, "review", PIP_NO_INDEX="1")
    assert job.run(install=True) == INSTALL
    assert f"{folder}/requirements-gitopsgen.txt needs the line" in job.log

    results = {"needs.review.result": "success", "needs.check.result": "success"}
    last = Job(fleet.root, name, "topology", results)
    (without_checkout := tmp_path / "empty").mkdir()
    last.root = without_checkout
    last.passed()


def test_validate_warns_of_a_namesake_from_either_fleet(fleet):
    def warnings(top, *flags):
        return CliRunner().invoke(main, ["validate", "--repo", str(top), *flags]).stderr

    init(fleet.root)
    init(fleet.root / FOLDER)
    init(fleet.root / FOLDER, name="other")
    assert "has a cluster demo too" in warnings(fleet.root)
    assert "has a cluster demo too" in warnings(fleet.root / FOLDER)
    assert warnings(fleet.root / FOLDER, "--cluster", "other") == ""


def test_the_roots_bootstrap_is_guarded_if_it_comes_second_and_init_says_what_to_add_if_it_came_first(fleet, tmp_path):
    guard = "FailOnSharedResource=true"
    assert guard not in init(fleet.root / FOLDER).stderr
    init(fleet.root, name="root")
    assert guard in (fleet.root / "bootstrap.yaml").read_text()
    assert guard not in init(fleet.root / "lab", name="lab").stderr

    init(first := tmp_path / "first")
    assert f"Add {guard} to the syncOptions in {first}/bootstrap.yaml" in init(first / FOLDER, name="lab").stderr


def test_a_bootstrap_that_comes_with_a_later_cluster_comes_with_the_same_advice(fleet):
    init(fleet.root, name="root")
    assert "bootstrap.yaml" not in init(fleet.root / FOLDER, "--output", "slurm").stderr
    fleet.write(f"{FOLDER}/bootstrap.yaml", "theirs\n")
    said = init(fleet.root / FOLDER, name="lab").stderr
    assert "bootstrap.yaml exists, and was left as it is" in said
    assert "Add FailOnSharedResource=true" in said


def test_a_broken_fleet_does_not_fail_its_neighbours_check(fleet):
    init(fleet.root)
    init(fleet.root / FOLDER)
    fleet.write(f"{FOLDER}/gitopsgen.yaml", "spec: [")
    result = CliRunner().invoke(main, ["validate", "--repo", str(fleet.root)])
    assert (result.exit_code, result.stderr) == (0, "")
