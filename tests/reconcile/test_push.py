import pytest

from gitopsgen.reconcile import push
from tests.support.remotes import Clone, before_pushes, seed, tip
from tests.support.small_cluster import CONF, LOCK, MANY_MOVED, THREE_RACKS, TWO_RACKS, cable, commit_all, declare


@pytest.fixture
def bare(fleet, tmp_path):
    fleet.git("init", "--quiet", "--bare", "--initial-branch=main", str(tmp_path / "bare"))
    seed(fleet, tmp_path / "bare")
    return tmp_path / "bare"


@pytest.fixture
def person(bare, tmp_path):
    return Clone(bare, tmp_path / "person")


def test_a_change_is_pushed_once_and_the_checkout_follows(fleet, bare):
    cable(fleet, THREE_RACKS)
    commit = fleet.report("reconcile", "--push")["commit"]
    assert commit == tip(fleet) == fleet.git("rev-parse", "main")
    assert fleet.git("status", "--porcelain") == ""
    assert fleet.report("reconcile", "--push")["commit"] is None


def test_local_commits_and_an_unpushed_declaration_stay_here(fleet, person):
    fleet.write("private.txt", "not yet")
    declare(fleet, outputs={"slurm": {}, "graph": {}})
    declare(fleet, "new")
    commit_all(fleet)
    head = fleet.git("rev-parse", "HEAD")
    cable(fleet, THREE_RACKS)
    said = fleet.run("reconcile", "--push").stderr
    assert "cluster.yaml is changed here" in said
    assert "clusters/new is not on origin/main" in said
    assert "were not pushed" in said
    person.switch_to("main")
    person.run("render", "--check")
    assert not (person.root / "private.txt").exists()
    assert (len(person.paths()), fleet.git("rev-parse", "HEAD")) == (24, head)


def test_the_commit_of_an_earlier_plain_run_is_the_one_pushed(fleet, bare, monkeypatch):
    cable(fleet, THREE_RACKS)
    with monkeypatch.context() as earlier:
        earlier.setenv("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z")
        commit = fleet.report("reconcile")["commit"]
    fleet.run("reconcile", "--push")
    assert tip(fleet) == commit


def test_a_stale_scan_in_a_checkout_that_is_behind_does_not_undo_a_newer_lock(fleet, person):
    fleet.git("add", "--force", "clusters/demo/model.yaml")
    commit_all(fleet)
    fleet.git("push", "--quiet", "origin", "main")
    person.switch_to("main")
    cable(person, {"leaf-1": "gpu-[01-07]", "leaf-2": "gpu-[08-16]"})
    person.run("reconcile")
    person.publish()
    newer = tip(fleet)
    cable(fleet, THREE_RACKS)
    assert "changed both here and on the base branch" in fleet.run("reconcile", "--push", status=1).stderr
    cable(fleet, TWO_RACKS)
    assert fleet.git("rev-parse", "HEAD") != newer
    assert "no change" in fleet.run("reconcile", "--push").stdout
    assert tip(fleet) == newer


def test_a_rejected_push_is_made_again_from_the_newer_lock(fleet, person, monkeypatch):
    def overtake():
        cable(person, TWO_RACKS | {"leaf-4": "gpu-[25-26]"})
        person.run("reconcile")
        person.git("push", "--quiet")

    before_pushes(monkeypatch, overtake)
    cable(fleet, THREE_RACKS)
    fleet.run("reconcile", "--push")
    assert fleet.git("rev-parse", "HEAD", "HEAD^").split() == [tip(fleet), person.git("rev-parse", "HEAD")]
    assert len(fleet.paths()) == 26


def test_a_base_branch_that_never_rests_ends_the_run(fleet, person, monkeypatch):
    def overtake():
        person.git("commit", "--quiet", "--allow-empty", "--message", "Busy")
        person.git("push", "--quiet")

    monkeypatch.setattr(push, "_TRIES", 2)
    before_pushes(monkeypatch, overtake, times=2)
    cable(fleet, THREE_RACKS)
    assert "moved before each of 2 pushes" in fleet.run("reconcile", "--push", status=1).stderr
    assert tip(fleet) == person.git("rev-parse", "HEAD")


def test_a_protected_branch_or_a_guard_leaves_everything_as_it_was(fleet, bare):
    before = fleet.state(), tip(fleet)
    cable(fleet, MANY_MOVED)
    fleet.run("reconcile", "--push", status=4)
    (bare / "hooks/pre-receive").write_text("#!/bin/sh\necho Protected branch update failed\nexit 1\n")
    (bare / "hooks/pre-receive").chmod(0o755)
    said = fleet.run("reconcile", "--push", "--allow-large-change", status=1).stderr
    assert "Protected branch update failed" in said
    assert "use --pull-request" in said
    assert (fleet.state(), tip(fleet)) == before


def test_a_refusing_pre_push_hook_is_named_and_one_that_passes_is_not_blamed(fleet, bare):
    def refusal(folder, hook, script):
        (folder / hook).write_text(f"#!/bin/sh\n{script}\n")
        (folder / hook).chmod(0o755)
        return fleet.run("reconcile", "--push", status=1).stderr

    cable(fleet, THREE_RACKS)
    (hooks := bare.parent / "hooks").mkdir()
    fleet.git("config", "core.hooksPath", str(hooks))
    said = refusal(hooks, "pre-push", "git status >/dev/null; echo No pushes on Friday; exit 1")
    assert ("pre-push hook" in said, "No pushes on Friday" in said, "token" in said) == (True, True, False)
    (hooks / "pre-push").write_text("#!/bin/sh\ngit nonsense 2>/dev/null; exit 0\n")
    said = refusal(bare / "hooks", "pre-receive", "exit 1")
    assert ("pre-push hook" in said, "token" in said) == (False, True)


def test_a_detached_shallow_clone_takes_its_branch_from_actions(bare, tmp_path, monkeypatch):
    runner = Clone(bare.as_uri(), tmp_path / "runner", "--depth=1")
    runner.git("checkout", "--quiet", "--detach")
    cable(runner, THREE_RACKS)
    assert "--base" in runner.run("reconcile", "--push", status=1).stderr
    monkeypatch.setenv("GITHUB_REF", "refs/heads/main")
    assert runner.report("reconcile", "--push")["commit"] == tip(runner)
    assert "gpu-[17-24]" in runner.git("show", f"{tip(runner)}:{CONF}")


def test_what_the_remote_lacks_is_named(fleet, person):
    def refusal(*flags):
        return fleet.run("reconcile", "--push", *flags, status=1).stderr

    assert 'did you mean "origin"' in refusal("--remote", "orign")
    assert 'origin has no branch "trunk"' in refusal("--base", "trunk")
    assert "not the name of a branch" in refusal("--base", "a:b")
    declare(fleet, "new")
    assert "clusters/new is not on origin/main" in refusal("--cluster", "new")
    (person.root / LOCK).unlink()
    person.publish()
    assert "the lock is missing on origin/main" in refusal()
