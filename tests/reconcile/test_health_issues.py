"""`--health-issue`, and faults in pull requests, against the stand-in for GitHub."""

import shutil

import pytest

from gitopsgen.network import retry
from tests.support.github import TOKEN, GitHub
from tests.support.remotes import BRANCH, Clone, tip
from tests.support.sick_fabric import cut_uplink, scan, sound
from tests.support.small_cluster import commit_all

pytestmark = pytest.mark.slow

DEAD = "gpu-001 mlx5_0"


@pytest.fixture
def github(fleet, tmp_path, monkeypatch):
    monkeypatch.setattr(retry, "pause", lambda seconds: None)
    with GitHub(tmp_path) as server:
        sound(fleet)
        fleet.git("remote", "add", "origin", str(server.bare))
        fleet.git("push", "--quiet", "origin", "main")
        monkeypatch.setenv("GITOPSGEN_TOKEN", TOKEN)
        monkeypatch.setenv("GITHUB_API_URL", server.api)
        yield server


def run(fleet, *flags, status=0):
    return fleet.run("reconcile", "--health-issue", *flags, status=status)


def states(github):
    return [issue["state"] for issue in github.issues]


@pytest.mark.parametrize("delivery", [(), ("--push",), ("--pull-request",)])
def test_a_fault_opens_an_issue_and_its_repair_closes_it_with_no_commit(fleet, github, delivery):
    run(fleet, *delivery)
    assert github.writes() == []
    before = fleet.state(), github.git("for-each-ref")
    scan(fleet, DEAD)
    assert f"Health issue: {github.url}/acme/fleet/issues/1" in run(fleet, *delivery).stdout
    written = github.writes()
    assert fleet.report("reconcile", "--health-issue", *delivery)["health"]["issue"].endswith("/issues/1")
    assert github.writes() == written
    scan(fleet)
    assert "closed" in run(fleet, *delivery).stderr
    assert states(github) == ["closed"]
    assert (fleet.state(), github.git("for-each-ref")) == before


def test_a_run_that_fails_or_is_stopped_closes_nothing(fleet, github):
    def swap_units(fabric):
        for number, unit in ((1, 2), (2, 2), (3, 2), (9, 1), (10, 1), (11, 1)):
            for rail in range(4):
                fabric.recable(f"gpu-{number:03} mlx5_{rail}", f"su-{unit:02}-leaf-{rail}")

    scan(fleet, DEAD)
    run(fleet)
    body = github.issues[0]["body"]
    fleet.put("dump.txt", "")
    run(fleet, status=1)
    scan(fleet, edit=swap_units)
    run(fleet, status=4)
    assert (states(github), github.issues[0]["body"]) == (["open"], body)


def test_a_strangers_issue_with_our_text_is_not_ours(fleet, github):
    theirs = dict(github.add_issue("demo: fabric health", "<!-- gitopsgen health: demo -->"))
    scan(fleet, DEAD)
    run(fleet)
    assert (github.issues[0], states(github)) == (theirs, ["open", "open"])


def test_a_checkout_that_lacks_a_cluster_does_not_close_its_issue(fleet, github):
    sound(fleet, "other")
    fleet.git("push", "--quiet", "origin", "main")
    scan(fleet, DEAD, cluster="other")
    run(fleet)
    shutil.rmtree(fleet.root / "clusters/other")
    commit_all(fleet)
    run(fleet)
    assert states(github) == ["open"]
    fleet.git("push", "--quiet", "origin", "main")
    assert "other: closed" in run(fleet, "--cluster", "demo").stdout
    assert states(github) == ["closed"]


def test_the_last_clusters_issue_is_closed_too(fleet, github, tmp_path):
    scan(fleet, DEAD)
    run(fleet)
    person = Clone(github.bare, tmp_path / "person")
    person.git("rm", "-r", "clusters")
    person.publish()
    assert "the cluster is gone" in run(person, "--pull-request").stdout
    assert states(github) == ["closed"]
    assert "there is no clusters/" in run(person, "--pull-request", status=1).stderr


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda github, _: setattr(github, "has_issues", False), "has issues turned off"),
        (lambda github, _: github.faults.update(POST=[(403, {}, {})]), "`issues: write`"),
        (lambda github, _: github.faults.update(GET=[(503, {}, {})] * 9), "503"),
        (lambda _, patch: patch.delenv("GITOPSGEN_TOKEN"), "health issues need a token"),
    ],
)
def test_a_forge_that_takes_no_issue_does_not_fail_the_run(fleet, github, monkeypatch, spoil, said):
    spoil(github, monkeypatch)
    scan(fleet, DEAD, units=3)
    result = run(fleet)
    assert "Committed as" in result.stdout
    assert said in result.stderr
    assert github.issues == []


def test_lost_answers_make_no_second_issue_or_comment(fleet, github):
    scan(fleet, DEAD)
    github.faults["POST"] = [None, "lost"]
    run(fleet)
    scan(fleet, DEAD, "gpu-010 mlx5_1")
    github.faults["POST"] = ["lost"]
    assert "not up to date" in run(fleet).stderr
    run(fleet)
    assert (states(github), len(github.comments[1])) == (["open"], 1)
    assert "gpu-010" in github.issues[0]["body"]


def test_a_pull_request_has_the_faults_of_its_nodes_and_they_push_nothing(fleet, github):
    scan(fleet, DEAD, units=3)
    fleet.run("reconcile", "--pull-request")
    first, [pull] = tip(fleet, BRANCH), github.pulls
    assert "Faults" not in pull["body"]
    scan(fleet, DEAD, "gpu-020 mlx5_2", units=3, edit=lambda fabric: cut_uplink(fabric, "su-03-leaf-1"))
    fleet.run("reconcile", "--pull-request")
    faults = pull["body"].partition("Faults that touch the nodes of this change: 1 error, 1 warning")[2]
    assert ("gpu-020" in faults, "su-03-leaf-1" in faults, "gpu-001" in faults) == (True, True, False)
    assert tip(fleet, BRANCH) == first
