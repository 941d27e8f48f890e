"""`diff` tells from Git alone what `plan` told before the commit."""

import pytest

from tests.support.small_cluster import (
    LOCK,
    MANY_MOVED,
    THREE_RACKS,
    WITH_APPLICATIONS,
    cable,
    commit_all,
    declare,
    declared,
    reconciled,
)


def rack_added(fleet):
    reconciled(fleet)
    cable(fleet, THREE_RACKS)
    commit_all(fleet)
    fleet.run("reconcile")


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_it_agrees_with_the_plan_and_ignores_uncommitted_work(fleet, form):
    reconciled(fleet)
    cable(fleet, THREE_RACKS)
    planned = fleet.run("plan", "--format", form).stdout
    fleet.run("reconcile")
    fleet.write(LOCK, "junk")
    assert fleet.run("diff", "HEAD~1", "--format", form).stdout == planned


def test_its_json_is_the_plans_without_the_health_that_git_never_holds(fleet):
    reconciled(fleet)
    cable(fleet, THREE_RACKS)
    planned = fleet.report("plan")
    fleet.run("reconcile")
    del planned["health"]
    assert fleet.report("diff", "HEAD~1") == planned


def test_exit_code_and_direction(fleet):
    rack_added(fleet)
    assert fleet.run("diff", "HEAD", "--exit-code").stdout == "demo: no change\n"
    assert fleet.run("diff", "HEAD", "HEAD~1", "--exit-code", status=3).stdout.startswith("demo: 8 nodes removed")


def test_three_dots_start_where_the_branches_parted(fleet):
    rack_added(fleet)
    fleet.git("branch", "old", "HEAD~1")
    assert fleet.report("diff", "main...old")["summary"] == "no change"
    assert fleet.report("diff", "main..old")["summary"] == "8 nodes removed"


@pytest.mark.parametrize(("guards", "large"), [({}, True), ({"maxChangedShare": 0.9}, False)])
def test_a_large_change_is_marked_by_the_clusters_guards_and_does_not_fail(fleet, guards, large):
    reconciled(fleet, guards=guards)
    cable(fleet, MANY_MOVED)
    fleet.run("reconcile", "--allow-large-change")
    assert ("This is a large change" in fleet.run("diff", "HEAD~1").stdout) == large


def test_clusters_come_and_go(fleet):
    reconciled(fleet, outputs=WITH_APPLICATIONS)
    fleet.git("rm", "-rq", "clusters/demo")
    declared(fleet, "fresh")
    gone = fleet.report("diff", "HEAD~1", "--cluster", "demo")
    assert (gone["summary"], bool(gone["large"])) == ("cluster removed, 16 nodes removed", True)
    assert gone["applicationsGone"] == [{"name": "demo-nfd-000", "cascades": False}]
    came = fleet.run("diff", "HEAD~1", "--cluster", "fresh", "--exit-code", status=3).stdout
    assert came.startswith("fresh: cluster added\n  The cluster has not been discovered yet")


def test_a_renamed_cluster_moves_no_node_and_loses_its_applications(fleet):
    reconciled(fleet, outputs=WITH_APPLICATIONS)
    fleet.git("mv", "clusters/demo", "clusters/prod")
    declare(fleet, "prod", outputs=WITH_APPLICATIONS)
    fleet.run("render")
    commit_all(fleet)
    entry = fleet.report("diff", "HEAD~1", "--cluster", "demo")
    assert (entry["name"], entry["summary"], entry["large"]) == ("prod", "cluster renamed from demo", None)
    assert entry["consequences"] == [
        "1 Application will be removed (`demo-nfd-000`); the objects that were applied stay in the cluster."
    ]


def test_a_declaration_edit_lists_its_files_though_the_old_one_does_not_load(fleet):
    reconciled(fleet)
    fleet.put("cluster.yaml", b"\xff: [")
    commit_all(fleet)
    declare(fleet, outputs={"slurm": {}, "graph": {}})
    fleet.run("render")
    commit_all(fleet)
    assert fleet.run("diff", "HEAD~1").stdout.splitlines()[1:] == [
        "  + clusters/demo/rendered/graph.json",
        "  `cluster.yaml` was edited. Only the files listed change.",
    ]
    assert "No generated file" in fleet.run("diff", "HEAD~2", "HEAD~1").stdout


@pytest.mark.parametrize("damage", ["junk", None])
def test_a_damaged_lock_fails_its_cluster_alone_and_its_repair_passes(fleet, damage):
    reconciled(fleet)
    reconciled(fleet, "other")
    if damage:
        fleet.write(LOCK, damage)
    else:
        fleet.git("rm", "-q", LOCK)
    commit_all(fleet)
    result = fleet.run("diff", "HEAD~1", status=1)
    assert (result.stderr.startswith(LOCK), result.stdout) == (True, "other: no change\n")
    assert "every node counts as added" in fleet.run("diff", "HEAD", "HEAD~1").stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("mian", 'no revision "mian"'),
        ("HEAD nope", 'no revision "nope"'),
        ("HEAD --cluster dmeo", 'did you mean "demo"'),
    ],
)
def test_an_unknown_name_is_explained(fleet, arguments, said):
    declared(fleet)
    assert said in fleet.run("diff", *arguments.split(), status=1).stderr


def test_a_shallow_clone_says_how_to_deepen_it(fleet, tmp_path):
    rack_added(fleet)
    fleet.git("clone", "--quiet", "--depth=1", fleet.root.as_uri(), str(tmp_path / "clone"))
    fleet.root = tmp_path / "clone"
    assert "fetch-depth: 0" in fleet.run("diff", "HEAD~1", status=1).stderr
