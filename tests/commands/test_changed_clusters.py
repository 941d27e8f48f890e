"""`list --changed-since`."""

import json

import pytest

from gitopsgen.commands.init.pin import PIN
from tests.support.small_cluster import commit_all, declare


@pytest.fixture
def branch(fleet):
    for name in ("a", "a-2"):
        declare(fleet, name)
    fleet.put("notes.txt", "some notes\n", "a")
    commit_all(fleet)
    fleet.git("switch", "--create", "change")
    return fleet


def touched(fleet, *options, key="clusters"):
    listed = json.loads(fleet.run("list", "--changed-since", "main", "--format", "json", *options).stdout)
    return [item["name"] if key == "clusters" else item for item in listed[key]]


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("clusters/a/scan ü\n.txt", ["a"]),
        ("clusters/a-2/scans/today.txt", ["a-2"]),
        ("clusters/README.md", []),
        ("docs/templates/a", []),
        ("pyproject.toml", []),
        (PIN, ["a", "a-2"]),
        ("templates/nfd/team.j2", ["a", "a-2"]),
        ("recipes/base.yaml", ["a", "a-2"]),
    ],
)
def test_a_file_touches_its_cluster_or_all_or_none_whether_committed_or_not(branch, path, names):
    branch.write(path, "new\n")
    assert touched(branch) == names
    commit_all(branch)
    assert touched(branch) == names


@pytest.mark.parametrize("path", ["gitopsgen/settle/holds.py", "schemas/graph.schema.json", "pyproject.toml"])
def test_in_its_own_repository_a_change_to_gitopsgen_touches_every_cluster(branch, path):
    branch.write("gitopsgen/reconcile/pipeline.py", "")
    commit_all(branch)
    branch.git("branch", "--force", "main")
    assert touched(branch) == []
    branch.write(path, "")
    assert touched(branch) == ["a", "a-2"]
    assert touched(branch, "--cluster", "a") == ["a"]


def test_what_the_base_branch_did_meanwhile_does_not_count(branch):
    branch.git("switch", "main")
    branch.write(PIN, "newer\n")
    declare(branch, "later")
    commit_all(branch)
    branch.git("switch", "change")
    assert (touched(branch), touched(branch, key="deleted")) == ([], [])


def test_a_moved_file_touches_both_clusters(branch):
    branch.git("mv", "clusters/a/notes.txt", "clusters/a-2")
    assert touched(branch) == ["a", "a-2"]


def test_a_deleted_cluster_is_listed_apart(branch):
    branch.git("rm", "-r", "clusters/a")
    assert (touched(branch), touched(branch, key="deleted")) == ([], ["a"])
    assert branch.run("list", "--changed-since", "main").stdout.splitlines()[1].split()[:2] == ["a", "deleted"]


def test_a_revision_that_is_missing_or_unrelated_is_an_error_and_not_an_empty_list(branch):
    branch.git("checkout", "--orphan", "unrelated")
    branch.write("unrelated", "")
    commit_all(branch)
    for revision, said in {"mian": "has no revision", "": "has no revision", "main": "in common"}.items():
        result = branch.run("list", "--changed-since", revision, "--format", "json", status=1)
        assert said in result.stderr
        assert result.stdout == ""


@pytest.mark.parametrize(
    ("path", "names"), [("scans/today.json", ["b"]), ("plans/b.csv", ["b"]), ("scans/README.md", [])]
)
def test_an_input_outside_the_folder_touches_the_cluster_that_reads_it(branch, path, names):
    spec = {"discovery": [{"source": "lldp", "file": "../../scans/*.json"}], "health": {"plan": "../../plans/b.csv"}}
    declaration = {"apiVersion": "gitopsgen/v1", "kind": "Cluster", "metadata": {"name": "b"}}
    branch.write("clusters/b/cluster.yaml", json.dumps(declaration | {"spec": spec | {"outputs": {"slurm": {}}}}))
    branch.write("clusters/broken/cluster.yaml", "[")
    commit_all(branch)
    branch.git("branch", "--force", "main")
    branch.write(path, "new\n")
    assert touched(branch) == names
