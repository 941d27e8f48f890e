"""What a commit holds, and what becomes of everything else in the repository."""

import copy
import shutil

import pytest

from tests.support.small_cluster import (
    CONF,
    LOCK,
    THREE_RACKS,
    TWO_RACKS,
    WITH_APPLICATIONS,
    cable,
    commit_all,
    declare,
    declared,
    reconciled,
)

GENERATED = ["clusters/demo/rendered/README.md", CONF, LOCK]


def committed(fleet, revision="HEAD"):
    return fleet.git("show", "--name-only", "--no-renames", "--format=", revision).splitlines()


def test_each_cluster_gets_a_commit_of_its_own_lock_and_rendered_files(fleet):
    declared(fleet)
    declared(fleet, "demo-2")
    fleet.run("reconcile")
    assert committed(fleet, "HEAD~") == GENERATED
    assert committed(fleet) == [path.replace("demo", "demo-2") for path in GENERATED]
    assert fleet.git("status", "--porcelain") == ""


def test_no_change_makes_no_commit_and_rewrites_no_file(fleet):
    reconciled(fleet)
    before, inode = fleet.state(), (fleet.root / LOCK).stat().st_ino
    assert fleet.run("reconcile").stdout == "demo: no change\n"
    assert (fleet.state(), (fleet.root / LOCK).stat().st_ino) == (before, inode)


def test_stale_files_go_from_the_branch_and_the_disk(fleet):
    reconciled(fleet, outputs={"slurm": {}, "graph": {}})
    declare(fleet, outputs={"graph": {}})
    commit_all(fleet)
    fleet.write("clusters/demo/rendered/old/stray.bin", b"\xff\x00")
    fleet.run("reconcile")
    assert CONF not in fleet.git("ls-tree", "-r", "--name-only", "HEAD")
    assert {path.name for path in (fleet.root / "clusters/demo/rendered").iterdir()} == {"README.md", "graph.json"}
    assert fleet.git("status", "--porcelain") == ""


def test_the_users_other_work_stays_as_it_was(fleet):
    for name in ("both", "edited", "deleted"):
        fleet.write(name, "first\n")
    declared(fleet)
    for name in ("both", "clusters/demo/rendered-notes", "intended"):
        fleet.write(name, "staged\n")
    fleet.git("add", "both", "clusters/demo/rendered-notes")
    fleet.git("add", "--intent-to-add", "intended")
    fleet.git("rm", "--quiet", "deleted")
    for name in ("both", "edited", "untracked"):
        fleet.write(name, "on disk\n")

    def work():
        return fleet.git("status", "--porcelain"), fleet.git("diff"), fleet.git("diff", "--cached")

    before = work()
    fleet.run("reconcile")
    assert work() == before
    assert committed(fleet) == GENERATED


def test_a_hand_edit_is_put_right_without_a_commit(fleet):
    reconciled(fleet)
    before = fleet.state()
    fleet.write(CONF, "edited\n")
    fleet.git("add", CONF)
    fleet.run("reconcile")
    assert (fleet.state(), fleet.git("status", "--porcelain")) == (before, "")


def test_the_first_commit_of_a_repository_leaves_staged_work_staged(fleet):
    declare(fleet)
    cable(fleet, TWO_RACKS)
    fleet.git("add", "clusters/demo/cluster.yaml")
    result = fleet.run("reconcile")
    assert (fleet.commits(), committed(fleet)) == (1, GENERATED)
    assert fleet.git("status", "--porcelain") == "A  clusters/demo/cluster.yaml\n?? clusters/demo/model.yaml"
    assert "clusters/demo/cluster.yaml is not committed" in result.stderr


def test_uncommitted_templates_are_pointed_out(fleet):
    declared(fleet)
    fleet.write("templates/readme/README.md.j2", "Ours.\n")
    assert "templates/ is not committed" in fleet.run("reconcile").stderr


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "gitopsgen <gitopsgen@localhost>"),
        ({"user.name": "Night shift"}, "Night shift <gitopsgen@localhost>"),
        ({"user.name": "Night shift", "user.email": "ops@example.com"}, "Night shift <ops@example.com>"),
    ],
)
def test_our_identity_fills_in_only_what_is_not_set(fleet, settings, expected):
    for key, value in settings.items():
        fleet.git("config", key, value)
    reconciled(fleet)
    assert fleet.git("log", "-1", "--format=%an <%ae>%n%cn <%ce>").splitlines() == [expected, expected]


def test_a_detached_head_gets_the_commit_and_a_warning(fleet):
    declared(fleet)
    fleet.git("switch", "--quiet", "--detach")
    assert "HEAD is detached" in fleet.run("reconcile").stderr
    assert fleet.git("rev-parse", "HEAD~") == fleet.git("rev-parse", "main")
    assert fleet.git("status", "--porcelain") == ""


def test_a_linked_worktree_commits_to_its_own_branch(fleet, tmp_path):
    declared(fleet)
    linked = copy.copy(fleet)
    linked.root = tmp_path / "linked"
    fleet.git("worktree", "add", "--quiet", "-b", "side", str(linked.root))
    linked.run("reconcile")
    assert committed(fleet, "side") == GENERATED
    assert fleet.git("rev-parse", "side~") == fleet.git("rev-parse", "main")
    assert fleet.git("status", "--porcelain") == linked.git("status", "--porcelain") == ""


def test_autocrlf_is_no_change_and_commits_keep_plain_newlines(fleet):
    fleet.git("config", "core.autocrlf", "true")
    reconciled(fleet)
    for path in GENERATED:
        (fleet.root / path).unlink()
    fleet.git("restore", ".")
    assert b"\r\n" in (fleet.root / LOCK).read_bytes()
    assert fleet.run("reconcile").stdout == fleet.run("render", "--check").stdout == "demo: no change\n"
    cable(fleet, THREE_RACKS)
    commit_all(fleet)
    fleet.run("reconcile")
    assert {line.split()[0] for line in fleet.git("ls-files", "--eol", *GENERATED).splitlines()} == {"i/lf"}
    assert fleet.git("status", "--porcelain") == ""


def test_ignore_rules_keep_no_generated_file_out(fleet):
    fleet.write(".gitignore", "*.conf\n*.lock.yaml\nrendered/\n")
    reconciled(fleet)
    assert committed(fleet) == GENERATED
    assert fleet.git("status", "--porcelain", "--ignored") == ""


def test_the_message_covers_what_render_had_already_written(fleet):
    reconciled(fleet)
    declare(fleet, overrides=[{"nodes": "gpu-01", "group": "leaf-2", "reason": "recabled"}])
    fleet.run("render")
    fleet.run("reconcile")
    assert fleet.git("log", "-1", "--format=%s") == "demo: 1 node moved"


def test_a_restored_lock_is_committed_over_a_broken_one(fleet):
    reconciled(fleet)
    fleet.write(LOCK, "<<<<<<< HEAD\n")
    commit_all(fleet)
    fleet.git("restore", "--source=HEAD~", LOCK)
    fleet.run("reconcile")
    assert committed(fleet) == [LOCK]


def test_a_renamed_cluster_keeps_its_lock_and_its_applications_follow(fleet):
    reconciled(fleet, outputs=WITH_APPLICATIONS)
    paths = fleet.paths()
    fleet.git("mv", "clusters/demo", "clusters/east")
    assert 'the name is "demo" but the folder is "east"' in fleet.run("reconcile", status=1).stderr
    declare(fleet, "east", outputs=WITH_APPLICATIONS)
    commit_all(fleet)
    fleet.run("render", "--check", status=3)
    assert "no node moved" in fleet.run("reconcile").stdout
    [application] = fleet.objects("argocd", cluster="east")
    assert application["spec"]["source"]["path"] == "clusters/east/rendered/manifests/nfd/000"
    assert (fleet.paths("east"), fleet.git("status", "--porcelain")) == (paths, "")


def test_a_sha256_repository_is_written_and_read(fleet):
    shutil.rmtree(fleet.root / ".git")
    fleet.git("init", "--quiet", "--object-format=sha256")
    reconciled(fleet)
    assert len(fleet.git("rev-parse", "HEAD")) == 64
    assert fleet.run("reconcile").stdout == "demo: no change\n"
