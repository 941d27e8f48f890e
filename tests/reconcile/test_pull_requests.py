import logging
import shutil
import subprocess
import time
from types import SimpleNamespace

import pytest

from gitopsgen.network import retry
from tests.support.github import BASIC, TOKEN, GitHub, Loopback
from tests.support.remotes import BRANCH, Clone, before_pushes, seed, tip
from tests.support.sick_fabric import moving, scan, sound
from tests.support.small_cluster import CONF, MANY_MOVED, THREE_RACKS, TWO_RACKS, cable, commit_all, declare

pytestmark = pytest.mark.slow

FOUR_RACKS = THREE_RACKS | {"leaf-4": "gpu-[25-32]"}


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(retry, "time", SimpleNamespace(sleep=waited.append, monotonic=time.monotonic))
    return waited


@pytest.fixture
def github(fleet, tmp_path, monkeypatch, waits):
    with GitHub(tmp_path) as server:
        seed(fleet, server.bare)
        monkeypatch.setenv("GITOPSGEN_TOKEN", TOKEN)
        monkeypatch.setenv("GITHUB_API_URL", server.api)
        yield server


@pytest.fixture
def person(github, tmp_path):
    return Clone(github.bare, tmp_path / "person")


def propose(fleet, racks, *flags, status=0):
    cable(fleet, racks)
    return fleet.run("reconcile", "--pull-request", *flags, status=status)


def test_one_pull_request_is_updated_in_place_and_the_checkout_is_untouched(fleet, github):
    fleet.write("private.txt", "not yet")
    commit_all(fleet)
    head = fleet.git("rev-parse", "HEAD")
    assert f"{github.url}/acme/fleet/pull/1" in propose(fleet, THREE_RACKS).output
    propose(fleet, MANY_MOVED)
    [pull] = github.pulls
    assert "large change" in pull["title"]
    assert github.git("rev-list", "--count", f"main..{BRANCH}") == "1"
    assert "private.txt" not in github.git("ls-tree", BRANCH)
    assert fleet.git("status", "--porcelain", "--branch") == "## main"
    assert fleet.git("rev-parse", "HEAD") == head


def test_an_unchanged_rerun_pushes_nothing_when_other_files_or_findings_change(fleet, github, person):
    propose(fleet, THREE_RACKS)
    first = tip(fleet, BRANCH)
    person.write("README.md", "Our fleet\n")
    person.publish()
    propose(fleet, THREE_RACKS)
    assert github.writes() == ["POST"]
    propose(fleet, THREE_RACKS | {"leaf-1": "gpu-[02-08]"})
    assert "gpu-01" in github.pulls[0]["body"]
    assert tip(fleet, BRANCH) == first


def test_a_cable_that_flaps_changes_the_evidence_of_a_move_and_pushes_nothing(fleet, github):
    fleet.git("rm", "-rq", "clusters")
    fleet.git("commit", "--quiet", "--message", "Make room for a cluster with cables")
    sound(fleet)
    fleet.git("push", "origin", "main")
    scan(fleet, edit=moving("gpu-001"))
    fleet.run("reconcile", "--pull-request")
    first = tip(fleet, BRANCH)
    assert "now on su-02-leaf-0 port 17" in github.pulls[0]["body"]
    scan(fleet, edit=lambda fabric: (moving("gpu-001")(fabric), fabric.remove("gpu-001 mlx5_0")))
    fleet.run("reconcile", "--pull-request")
    assert "now on su-02-leaf-1 port 17" in github.pulls[0]["body"]
    assert tip(fleet, BRANCH) == first


def test_the_base_branchs_declaration_and_templates_count_in_a_checkout_that_is_behind(fleet, github, person):
    propose(fleet, THREE_RACKS)
    declare(person, guards={"maxChangedNodes": 9})
    person.publish()
    propose(fleet, THREE_RACKS)
    assert github.git("rev-parse", f"{BRANCH}^") == tip(fleet)
    person.write("templates/readme/README.md.j2", "Ours\n")
    person.publish()
    propose(fleet, THREE_RACKS)
    assert github.git("show", f"{BRANCH}:clusters/demo/rendered/README.md") == "Ours"


@pytest.mark.parametrize("flags", [("--forget", "gpu-16"), ("--forget-missing",)])
def test_forgetting_stands_while_the_pull_request_is_open_and_takes_no_other_node(fleet, github, flags):
    without = TWO_RACKS | {"leaf-2": "gpu-[09-15]"}
    propose(fleet, without, *flags)
    first = tip(fleet, BRANCH)
    assert "gpu-16: still forgotten" in propose(fleet, without | {"leaf-1": "gpu-[02-08]"}).stderr
    assert tip(fleet, BRANCH) == first
    propose(fleet, without | {"leaf-3": "gpu-17"})
    propose(fleet, without | {"leaf-3": "gpu-17"})
    assert "gpu-[09-15]" in github.git("show", f"{BRANCH}:{CONF}")
    propose(fleet, TWO_RACKS)
    assert github.states() == ["closed"]


def test_dropping_retired_names_stands_only_for_the_same_change(fleet, github):
    declare(fleet, outputs={"slurm": {"plugin": "topology/block"}})

    def run(domains, *flags):
        blocks = [{"switch": "leaf", "nodes": [f"{name}[1-2]"], "annotations": _domain(name)} for name in domains]
        fleet.put("model.yaml", {"switches": {"leaf": {}}, "blocks": blocks})
        return fleet.run("reconcile", *flags)

    run("abc", "--forget-missing", "--allow-large-change")
    run("ac", "--forget-missing")
    commit_all(fleet)
    fleet.git("push", "--quiet", "origin", "main")
    run("ac", "--pull-request", "--drop-retired")
    run("ac", "--pull-request")
    assert github.writes() == ["POST"]
    assert "BlockName=b" not in github.git("show", f"{BRANCH}:{CONF}")
    assert "give --drop-retired again" in run("acd", "--pull-request").stderr
    assert "BlockName=b" in github.git("show", f"{BRANCH}:{CONF}")


def _domain(name):
    return {"accelerator.topology.test/domain": name}


def _commit(person):
    person.write("NOTES.md", "On loan\n")
    commit_all(person)


def _amend(person):
    person.write(CONF, "# by hand\n")
    person.git("commit", "--quiet", "--all", "--amend", "--no-edit")


def _reword(person):
    person.git("commit", "--quiet", "--amend", "--message", "On loan: " + person.git("log", "-1", "--format=%B"))


def _merge(person):
    person.git("merge", "--quiet", "--no-edit", "main")


def _merge_with_an_edit(person):
    _merge(person)
    _amend(person)


def _merge_another_branch(person):
    person.git("checkout", "--quiet", "main")
    _commit(person)
    person.git("checkout", "--quiet", BRANCH)
    _merge(person)


def _commit_beneath(person):
    person.git("checkout", "--quiet", "main")
    _commit(person)
    person.git("rebase", "--quiet", "main", BRANCH)


def _rebase(person):
    person.git("rebase", "--quiet", "main")


@pytest.mark.parametrize(
    "work", [_commit, _amend, _reword, _merge_with_an_edit, _merge_another_branch, _commit_beneath, _merge, _rebase]
)
def test_a_persons_work_stops_the_bot_and_a_plain_update_does_not(fleet, github, person, tmp_path, work):
    propose(fleet, THREE_RACKS)
    person.write("README.md", "Our fleet\n")
    person.publish()
    person.git("push", "--quiet", "origin", f"{person.git('commit-tree', '-pHEAD', '-mLater', 'HEAD^{tree}')}:main")
    person.switch_to(BRANCH)
    work(person)
    person.git("push", "--quiet", "--force", "origin", BRANCH)
    theirs = tip(fleet, BRANCH)
    propose(Clone(github.bare.as_uri(), tmp_path / "runner", "--depth=1"), FOUR_RACKS)
    stops = work not in (_merge, _rebase)
    assert (tip(fleet, BRANCH) == theirs, bool(github.comments)) == (stops, stops)


@pytest.mark.parametrize("work", [_commit, _amend, _commit_beneath])
def test_forgetting_outlasts_a_persons_commit_and_a_new_flag_is_not_lost_in_silence(
    fleet, github, person, tmp_path, work
):
    without = TWO_RACKS | {"leaf-2": "gpu-[09-15]"}
    propose(fleet, without, "--forget", "gpu-16")
    person.switch_to(BRANCH)
    work(person)
    person.git("push", "--quiet", "--force", "origin", BRANCH)
    theirs, runner = tip(fleet, BRANCH), Clone(github.bare.as_uri(), tmp_path / "runner", "--depth=1")
    said = propose(runner, without).output
    assert "gpu-16: still forgotten" in said
    assert "1 node removed" in said
    assert "not recorded" not in said
    assert "not recorded" in propose(runner, without | {"leaf-1": "gpu-[02-08]"}, "--forget", "gpu-01").stderr
    assert tip(fleet, BRANCH) == theirs


def test_a_commit_that_arrives_during_the_run_is_kept_and_remarked_on_once(fleet, github, person, monkeypatch):
    propose(fleet, THREE_RACKS)
    person.switch_to(BRANCH)
    _commit(person)
    before_pushes(monkeypatch, lambda: person.git("push", "--quiet"))
    assert "somebody pushed" in propose(fleet, FOUR_RACKS, status=1).stderr
    github.comments[1] = [{"body": "Looks right"}] * 3
    propose(fleet, FOUR_RACKS)
    propose(fleet, TWO_RACKS)
    assert (len(github.comments[1]), github.states()) == (4, ["open"])
    github.pulls[0]["state"] = "closed"
    assert "Merge or delete the branch" in propose(fleet, FOUR_RACKS, status=1).stderr
    assert tip(fleet, BRANCH) == person.git("rev-parse", "HEAD")


@pytest.mark.parametrize("named", [None, "demo", "other"])
def test_only_the_pull_request_of_a_cluster_that_is_gone_is_closed(fleet, github, person, named):
    propose(fleet, THREE_RACKS)
    body = github.pulls[0]["body"]
    github.add(BRANCH, body=body, owner="stranger")
    github.add("gitopsgen/upgrade")
    github.add("gitopsgen/staged", base="staging", body=body)
    shutil.rmtree(person.root / "clusters/demo")
    if named == "other":
        declare(person, "other")
        cable(fleet, TWO_RACKS, "other")
    person.publish()
    assert "the cluster is gone" in propose(fleet, THREE_RACKS, *(("--cluster", named) if named else ())).output
    assert (github.states()[:4], tip(fleet, BRANCH)) == (["closed", "open", "open", "open"], "")


def test_a_branch_proposed_for_another_base_is_not_taken_over(fleet, github):
    propose(fleet, THREE_RACKS)
    github.git("branch", "staging", "main")
    assert "proposes this cluster for main" in propose(fleet, FOUR_RACKS, "--base", "staging", status=1).stderr


def test_a_rate_limit_is_waited_for_and_a_lost_answer_makes_no_second_pull_request(fleet, github, waits):
    github.faults["POST"] = [(403, {"message": "secondary rate limit"}, {"Retry-After": 30}), "lost"]
    assert "/pull/1" in propose(fleet, THREE_RACKS).output
    assert (github.states(), waits) == (["open"], [30, 2])


def test_a_rate_limit_that_names_no_time_is_left_alone_for_a_minute_and_then_for_two(fleet, github, waits):
    limit = (403, {"message": "You have exceeded a secondary rate limit"}, {"X-RateLimit-Remaining": 4000})
    github.faults["POST"] = [limit] * 3
    assert "the rate limit is used up" in propose(fleet, THREE_RACKS, status=1).stderr
    github.faults["POST"] = [(502, b"", {}), (502, b"", {}), limit]
    propose(fleet, THREE_RACKS)
    assert (github.states(), waits) == (["open"], [60, 120, 1, 2, 60])


def test_a_gitea_that_has_not_taken_in_a_push_yet_is_asked_again(fleet, github, waits, monkeypatch):
    github.repository_path = "/api/v1/repos/acme/fleet"
    monkeypatch.setenv("GITHUB_API_URL", f"{github.url}/api/v1")
    missing = (404, {"message": "not found"}, {})
    github.faults = {"GET": [missing] * 4}
    assert "Check --api-url" in propose(fleet, THREE_RACKS, status=1).stderr
    github.faults = {"GET": [missing] * 2, "POST": [missing]}
    propose(fleet, THREE_RACKS)
    assert (github.states(), waits) == (["open"], [1, 2, 4, 1, 2, 1])


@pytest.mark.parametrize(
    ("theirs", "kept"),
    [("WIP: demo: 8 nodes added", "WIP: "), ("Draft:demo: 8 nodes added", "Draft:"), ("[WIP] Wait", "[WIP] Wait - ")],
)
def test_what_a_person_puts_in_front_of_the_title_stays(fleet, github, theirs, kept):
    propose(fleet, THREE_RACKS)
    github.pulls[0]["title"] = theirs
    propose(fleet, FOUR_RACKS)
    propose(fleet, FOUR_RACKS)
    assert (github.pulls[0]["title"], github.writes()) == (f"{kept}demo: 16 nodes added", ["POST", "PATCH"])


def test_a_draft_that_is_made_during_the_run_stays_one(fleet, github, monkeypatch):
    propose(fleet, THREE_RACKS)
    before_pushes(monkeypatch, lambda: github.pulls[0].update(title="WIP: demo: 8 nodes added"))
    propose(fleet, FOUR_RACKS)
    assert github.pulls[0]["title"] == "WIP: demo: 16 nodes added"


def test_a_refusing_hook_is_named(fleet, github):
    fleet.write(".git/hooks/pre-push", "#!/bin/sh\nexit 1\n")
    (fleet.root / ".git/hooks/pre-push").chmod(0o755)
    said = propose(fleet, THREE_RACKS, status=1).stderr
    assert ("pre-push hook" in said, "token" in said, github.pulls) == (True, False, [])


def test_a_refused_pull_request_is_explained_and_made_by_the_next_run(fleet, github):
    github.faults["POST"] = [(422, {"message": "Validation Failed"}, {}), (403, {"message": "not permitted"}, {})]
    assert "Validation Failed" in propose(fleet, THREE_RACKS, status=1).stderr
    assert "the repository's settings" in propose(fleet, THREE_RACKS, status=1).stderr
    first = tip(fleet, BRANCH)
    propose(fleet, THREE_RACKS)
    assert (github.states(), tip(fleet, BRANCH)) == (["open"], first)


@pytest.mark.parametrize("reply", [b"<html>", {"items": []}, [{"number": 1}]])
def test_a_server_that_is_no_forge_gets_no_push(fleet, github, reply):
    github.faults["GET"] = [(200, reply, {})]
    assert "Check" in propose(fleet, THREE_RACKS, status=1).stderr
    assert tip(fleet, BRANCH) == ""


def test_six_thousand_new_nodes_fit_the_body(fleet, github):
    racks = {f"leaf-{rack}": f"r{rack}-{'x' * 50}-[1-10]" for rack in range(3, 603)}
    propose(fleet, TWO_RACKS | racks)
    assert github.pulls[0]["title"] == "demo: 6,000 nodes added"


def test_the_token_replaces_the_checkouts_header_and_shows_nowhere(fleet, github, monkeypatch, caplog):
    monkeypatch.delenv("GITHUB_API_URL")
    fleet.git("remote", "set-url", "origin", f"{github.url}/acme/fleet.git")
    fleet.git("config", f"http.{github.url}/.extraheader", "AUTHORIZATION: basic b3RoZXI=")
    commands, start = [], subprocess.Popen.__init__

    def recorded(self, command, *arguments, **options):
        commands.append(command)
        start(self, command, *arguments, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", recorded)
    with caplog.at_level(logging.DEBUG):
        output = propose(fleet, THREE_RACKS).output
    assert github.states() == ["open"]
    assert any("push" in command for command in commands)
    files = [file.read_bytes() for file in (fleet.root / ".git").rglob("*") if file.is_file()]
    everything = str([output, caplog.text, commands, files, [request.path for request in github.requests]])
    assert TOKEN not in everything
    assert BASIC not in everything

    monkeypatch.setenv("OTHER", "expired-token")
    said = propose(fleet, THREE_RACKS, "--token-env", "OTHER", status=1).stderr
    assert "wrong or has expired" in said
    assert "expired-token" not in said


def test_git_follows_no_redirect_with_the_token(fleet, github):
    with Loopback(lambda request: (302, b"", {"Location": github.url + request.path})) as moved:
        fleet.git("remote", "set-url", "origin", f"{moved.url}/acme/fleet.git")
        assert "302" in fleet.run("reconcile", "--push", status=1).stderr
    assert github.requests == []


def test_a_freeze_closes_the_pull_request_and_lifting_it_opens_another(fleet, github, person):
    propose(fleet, THREE_RACKS)
    declare(person, freeze=[{"reason": "not before Monday"}])
    person.publish()
    said = propose(fleet, THREE_RACKS).output
    assert "because the declaration freezes this change" in said
    assert "not before Monday" in said
    declare(person)
    person.publish()
    propose(fleet, THREE_RACKS)
    assert [pull["state"] for pull in github.pulls] == ["closed", "open"]
