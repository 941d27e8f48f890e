"""A fleet at the root and one in a subfolder, each with a cluster `demo`, against the stand-in for GitHub."""

import threading

import pytest

from gitopsgen.publish.work_tree import WorkTree
from tests.support.github import TOKEN, GitHub
from tests.support.remotes import Clone, tip
from tests.support.sick_fabric import moving, scan, sound
from tests.support.small_cluster import commit_all

pytestmark = pytest.mark.slow

# The folder has a cluster's name, so that its branches could collide with that cluster's.
FOLDER, DEAD = "demo", "gpu-002 mlx5_0"
EKSCTL = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\n"


@pytest.fixture
def inner(fleet):
    return fleet.subfolder(FOLDER)


@pytest.fixture
def github(fleet, inner, tmp_path, monkeypatch):
    """Each fleet has an open pull request and an open issue for `demo`: the root's first."""
    with GitHub(tmp_path) as server:
        monkeypatch.setenv("GITOPSGEN_TOKEN", TOKEN)
        monkeypatch.setenv("GITHUB_API_URL", server.api)
        sound(fleet)
        sound(inner)
        fleet.git("remote", "add", "origin", str(server.bare))
        fleet.git("push", "--quiet", "origin", "main")
        for one in (fleet, inner):
            scan(one, DEAD, edit=moving("gpu-001"))
            deliver(one)
        yield server


def deliver(fleet, status=0):
    return fleet.run("reconcile", "--pull-request", "--health-issue", status=status)


def states(github):
    return [item["state"] for item in (*github.pulls, *github.issues)]


def publish(fleet):
    commit_all(fleet)
    fleet.git("push", "--quiet", "origin", "main")


def test_each_fleet_keeps_its_own_branch_pull_request_and_issue(fleet, inner, github):
    written = github.writes()
    deliver(fleet)
    deliver(inner)
    assert github.writes() == written
    assert [pull["title"] for pull in github.pulls] == ["demo: 1 node moved", "demo: 1 node moved (in demo)"]
    assert [issue["title"] for issue in github.issues] == ["demo: fabric health", "demo/demo: fabric health"]
    for branch, prefix in (("gitopsgen/demo", "clusters/demo/"), ("gitopsgen-demo/demo", "demo/clusters/demo/")):
        files = github.git("diff", "--name-only", "main", branch).split()
        assert {file[: len(prefix)] for file in files} == {prefix}


@pytest.mark.parametrize("deleted", [0, 1], ids=["at the root", "in the subfolder"])
def test_a_deleted_cluster_closes_what_is_its_own_fleets_alone(fleet, inner, github, deleted):
    fleets = fleet, inner
    fleet.write("gitopsgen.yaml", (inner.root / "gitopsgen.yaml").read_text())
    fleets[deleted].git("rm", "-rq", "clusters/demo")
    publish(fleet)
    deliver(fleets[1 - deleted])
    assert states(github) == ["open"] * 4
    deliver(fleets[deleted])
    assert states(github) == ["closed" if index == deleted else "open" for index in (0, 1)] * 2


@pytest.mark.parametrize("moved", [0, 1], ids=["from the root", "from the subfolder"])
def test_a_fleet_that_has_moved_on_the_base_branch_has_not_lost_its_clusters(fleet, inner, github, tmp_path, moved):
    person = Clone(github.bare, tmp_path / "person")
    if moved:
        person.git("mv", FOLDER, "elsewhere")
    else:
        person.subfolder("elsewhere")
        person.git("mv", "clusters", "elsewhere")
    person.publish()
    for flag in ("--pull-request", "--push"):
        assert "pull if" in (fleet, inner)[moved].run("reconcile", flag, "--health-issue", status=1).stderr
    assert states(github) == ["open"] * 4
    assert tip(fleet) == person.git("rev-parse", "HEAD")


def test_a_cluster_that_is_skipped_is_not_gone(fleet, inner, github):
    inner.git("rm", "-rq", "clusters/demo")
    inner.put("cluster.yaml", EKSCTL)
    publish(fleet)
    assert "skipped as another tool's" in deliver(inner, status=1).stderr
    assert states(github) == ["open"] * 4


def test_fleets_can_share_a_metrics_file(fleet, inner, tmp_path):
    file = tmp_path / "fleet.prom"
    for one in (fleet, inner):
        sound(one)
    for one in (fleet, inner, fleet, inner):
        one.run("reconcile", "--metrics-file", file)
    assert [line for line in file.read_text().splitlines() if line.startswith("gitopsgen_placed_nodes")] == [
        'gitopsgen_placed_nodes{cluster="demo"} 16',
        'gitopsgen_placed_nodes{cluster="demo",fleet="demo"} 16',
    ]


def test_runs_in_one_clone_take_turns(fleet, inner):
    waiting, second = threading.Event(), WorkTree(inner.root)
    second.say = lambda message: waiting.set()

    def run():
        with second.exclusively():
            pass

    with WorkTree(fleet.root).exclusively():
        (thread := threading.Thread(target=run)).start()
        assert waiting.wait(30)
    thread.join()
