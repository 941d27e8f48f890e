"""SIGKILL at the steps that matter most. tests/real/test_faults.py sweeps the others."""

import subprocess

import pytest

from tests.publish.faults import (
    assert_recovers,
    assert_tidy,
    copied,
    doomed,
    last_commit,
    prepare,
    remove_the_named_lock_files,
)
from tests.support.remotes import seed, tip
from tests.support.small_cluster import CONF, LOCK, MANY_MOVED, THREE_RACKS, TWO_RACKS, cable, commit_all, reconciled

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("run", "point", "victims", "locks"),
    [
        ("first", "inside git update-ref", "together", {"HEAD.lock", "main.lock"}),
        ("change", "inside git reset", "together", {"index.lock"}),
        ("change", "inside git update-ref", "alone", None),
        ("change", "inside git reset", "alone", None),
    ],
)
def test_the_run_after_a_killed_one_makes_the_same_commit(fleet, tmp_path, run, point, victims, locks):
    prepare(fleet, run)
    (undisturbed := copied(fleet, tmp_path / "undisturbed")).run("reconcile")
    old = last_commit(fleet)
    doomed(fleet, point, victims)
    assert locks in (None, {file.name for file in fleet.root.glob(".git/**/*.lock")})
    assert_recovers(fleet, old, last_commit(undisturbed), victims == "together")


def test_a_lock_that_never_reached_the_branch_is_not_approved_and_later_edits_stay(fleet):
    reconciled(fleet)
    approved = (fleet.root / LOCK).read_text()
    cable(fleet, MANY_MOVED)
    commit_all(fleet)
    doomed(fleet, "before git update-ref", "alone", "--allow-large-change")
    assert (fleet.root / LOCK).read_text() != approved
    fleet.write(CONF, "edited since\n")
    fleet.git("commit", "--allow-empty", "--message", "Unrelated")
    fleet.run("reconcile", status=4)
    assert ((fleet.root / LOCK).read_text(), (fleet.root / CONF).read_text()) == (approved, "edited since\n")


def test_the_locks_of_a_live_git_stay(fleet):
    prepare(fleet, "change")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["git", "update-ref", "--stdin"], cwd=fleet.root, **pipes) as theirs:
        theirs.stdin.write(f"start\nverify HEAD {fleet.git('rev-parse', 'HEAD')}\nprepare\n")
        theirs.stdin.flush()
        assert [theirs.stdout.readline(), theirs.stdout.readline()] == ["start: ok\n", "prepare: ok\n"]
        assert "HEAD.lock" in fleet.run("reconcile", status=1).stderr
        assert theirs.communicate("commit\n")[0] == "commit: ok\n"
    fleet.run("reconcile")
    assert_tidy(fleet)


def test_an_unlanded_lock_goes_even_if_git_clean_took_the_backups(fleet):
    reconciled(fleet)
    before = fleet.state()
    cable(fleet, THREE_RACKS)
    doomed(fleet, "before git update-ref")
    fleet.git("clean", "-fdx")
    cable(fleet, TWO_RACKS)
    assert "Putting back the files" in fleet.run("reconcile").stderr
    assert fleet.state() == before


@pytest.mark.parametrize(("lock", "status"), [("refs/remotes/origin/main.lock", 1), ("index.lock", 0)])
def test_a_lock_file_in_the_way_of_a_fetch_or_a_fast_forward_is_named(fleet, tmp_path, lock, status):
    fleet.git("init", "--quiet", "--bare", str(tmp_path / "remote.git"))
    seed(fleet, tmp_path / "remote.git")
    cable(fleet, THREE_RACKS)
    fleet.write(f".git/{lock}", "")
    remove_the_named_lock_files(fleet.run("reconcile", "--push", status=status).output)
    assert fleet.run("reconcile", "--push").stdout == "demo: no change\n"
    assert fleet.git("rev-parse", "HEAD") == tip(fleet)


def test_a_checkout_catches_up_with_the_push_of_a_killed_run(fleet, tmp_path):
    fleet.git("init", "--quiet", "--bare", str(tmp_path / "remote.git"))
    seed(fleet, tmp_path / "remote.git")
    cable(fleet, THREE_RACKS)
    doomed(fleet, "before git merge", "alone", "--push")
    assert fleet.git("rev-parse", "HEAD") != fleet.git("rev-parse", "origin/main")
    assert fleet.run("reconcile", "--push").stdout == "demo: no change\n"
    assert fleet.git("rev-parse", "HEAD") == fleet.git("rev-parse", "origin/main")
