"""With `--push` and `--pull-request`, the defaults and labels are those of the remote's base branch."""

import json

import pytest

from tests.support.defaults import declaration, for_canaries, share, three_clusters
from tests.support.github import TOKEN, GitHub
from tests.support.remotes import Clone, before_pushes, seed, tip
from tests.support.small_cluster import THREE_RACKS, cable

pytestmark = pytest.mark.slow


@pytest.fixture
def github(fleet, tmp_path, monkeypatch):
    with GitHub(tmp_path) as server:
        three_clusters(fleet)
        seed(fleet, server.bare, clusters=())
        monkeypatch.setenv("GITOPSGEN_TOKEN", TOKEN)
        monkeypatch.setenv("GITHUB_API_URL", server.api)
        yield server


@pytest.fixture
def person(github, tmp_path):
    return Clone(github.bare, tmp_path / "person")


@pytest.mark.parametrize("delivery", ["--push", "--pull-request"])
def test_clusters_are_picked_from_the_base_branch(fleet, person, delivery):
    person.put("cluster.yaml", declaration("us-1", "ring: canary"), "us-1")
    person.publish()
    fleet.put("cluster.yaml", declaration("eu-2", "ring: canary, only: here"), "eu-2")
    fleet.put("cluster.yaml", declaration("new", "ring: canary"), "new")
    clusters = json.loads(fleet.run("reconcile", delivery, "--selector", "ring=canary", "--format=json").stdout)[
        "clusters"
    ]
    assert [one["name"] for one in clusters] == ["eu-1", "us-1"]
    assert "clusters/new is not on origin/main, so it was left out." in clusters[0]["notes"]
    said = fleet.run("reconcile", delivery, "--selector", "only=here", status=1).stderr
    assert said.startswith("on origin/main there is no cluster with only=here")


def test_a_scan_is_repeated_if_the_defaults_change_during_the_run(fleet, github, person, monkeypatch):
    def exclude_a_rack():
        share(person, for_canaries("inventory: {nodes: 'gpu-[01-20]'}"))
        person.publish()

    cable(fleet, THREE_RACKS, "eu-1")
    before_pushes(monkeypatch, exclude_a_rack)
    report = fleet.report("reconcile", "--push", "--cluster", "eu-1")
    assert (report["pushed"], report["placed"]) == (True, 20)


def test_a_bot_branch_is_rebuilt_only_if_its_clusters_defaults_changed(fleet, person):
    for name in ("eu-1", "eu-2"):
        cable(fleet, THREE_RACKS, name)
    fleet.run("reconcile", "--pull-request")
    share(person, for_canaries("guards: {maxChangedNodes: 9}"))
    person.publish()
    before = {name: tip(fleet, f"gitopsgen/{name}") for name in ("eu-1", "eu-2")}
    fleet.run("reconcile", "--pull-request")
    assert [name for name, commit in before.items() if tip(fleet, f"gitopsgen/{name}") != commit] == ["eu-1"]


def test_an_unpushed_default_is_noted_for_the_clusters_that_it_would_change(fleet, github):
    share(fleet, for_canaries("outputs: {graph: {}}"))
    assert fleet.run("reconcile", "--push").stderr == (
        "eu-1: gitopsgen.yaml is changed here; the run used origin/main's. Push it to make it count.\n"
    )
