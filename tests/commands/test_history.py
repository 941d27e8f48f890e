import json
import re

import pytest

from gitopsgen.commands.history import excerpt
from gitopsgen.model.topology import Topology
from tests.support.small_cluster import LOCK, THREE_RACKS, TWO_RACKS, cable, commit_all, declare, reconciled

MOVED = {"leaf-1": "gpu-[02-08]", "leaf-2": "gpu-[01,09-16]"}


def history(fleet, node="gpu-01", cluster="demo"):
    return json.loads(fleet.run("history", cluster, node, "--format=json").stdout)


def story(fleet, *arguments):
    events = history(fleet, *arguments)["events"]
    return [(event["kind"], event["after"] and event["after"]["path"][0]) for event in events]


def recable(fleet, racks, *flags, cluster="demo"):
    cable(fleet, racks, cluster)
    fleet.run("reconcile", "--cluster", cluster, *flags)
    return fleet.git("rev-parse", "HEAD")


def rename(fleet, old, new):
    fleet.git("mv", f"clusters/{old}", f"clusters/{new}")
    declare(fleet, new)
    fleet.run("render")
    commit_all(fleet)


def test_it_lists_only_the_commits_in_which_the_node_came_moved_or_left(fleet, monkeypatch):
    reconciled(fleet)
    recable(fleet, THREE_RACKS)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-03-04T02:30:00+0100")
    moved = recable(fleet, THREE_RACKS | MOVED)
    recable(fleet, THREE_RACKS | {"leaf-1": "gpu-[02-08]"}, "--forget-missing")
    assert story(fleet) == [("added", "leaf-1"), ("moved", "leaf-2"), ("removed", None)]
    assert story(fleet, "gpu-17") == [("added", "leaf-3")]
    lines = fleet.run("history", "demo", "gpu-01").stdout.splitlines()
    assert lines[2] == f"  2026-03-04 02:30 +01:00  {moved[:10]}  moved    leaf-1 -> leaf-2"
    assert lines[3].endswith("left     was in leaf-2 under spine")


def test_a_renamed_group_is_no_move_and_overrides_are_named(fleet):
    reconciled(fleet)
    overrides = [{"group": "leaf-1", "rename": "rack-a", "reason": "As on the floor"}]
    for more in ({}, {"group": "leaf-2"}, {"exclude": True}):
        declare(fleet, overrides=overrides + ([{"nodes": "gpu-01", "reason": "Repair", **more}] if more else []))
        fleet.run("reconcile")
    assert story(fleet) == [("added", "leaf-1"), ("renamed", "rack-a"), ("moved", "leaf-2"), ("removed", None)]
    assert story(fleet, "gpu-09") == [("added", "leaf-2")]
    text = fleet.run("history", "demo", "gpu-01").stdout
    for said in ("group leaf-1 is now rack-a", "rack-a -> leaf-2; pinned by an override", "excluded by an override"):
        assert said in text


def test_it_follows_a_cluster_through_renames_and_not_a_name_through_clusters(fleet):
    reconciled(fleet)
    rename(fleet, "demo", "east")
    assert '"demo" was renamed to "east"' in fleet.run("history", "demo", "gpu-01", status=1).stderr
    recable(fleet, MOVED, cluster="east")
    rename(fleet, "east", "west")
    reconciled(fleet)
    events = history(fleet, "gpu-01", "west")["events"]
    assert [(event["kind"], event["cluster"]) for event in events] == [
        ("added", "demo"),
        ("renamed", "east"),
        ("moved", "east"),
        ("renamed", "west"),
    ]
    assert story(fleet) == [("added", "leaf-1")]


def test_a_removed_cluster_keeps_its_history(fleet):
    reconciled(fleet)
    fleet.git("rm", "-r", "clusters/demo")
    commit_all(fleet)
    assert story(fleet) == [("added", "leaf-1"), ("removed", None)]


def test_a_merged_change_has_the_commit_of_its_merge(fleet):
    reconciled(fleet)
    fleet.git("switch", "-c", "proposal")
    recable(fleet, THREE_RACKS | MOVED)
    recable(fleet, THREE_RACKS)
    fleet.git("switch", "main")
    fleet.git("merge", "--no-ff", "-m", "Merge", "proposal")
    assert story(fleet) == [("added", "leaf-1")]
    assert [event["commit"] for event in history(fleet, "gpu-17")["events"]] == [fleet.git("rev-parse", "HEAD")]


def test_a_short_name_finds_the_full_one_unless_it_could_mean_two(fleet):
    declare(fleet)
    recable(fleet, {"leaf-1": "gpu-1.a.example,gpu-10.a.example,gpu-2.a.example,gpu-2.b.example"})
    assert history(fleet, "GPU-1")["node"] == "gpu-1.a.example"
    assert history(fleet, "gpu-2.b.example")["node"] == "gpu-2.b.example"
    assert "could mean gpu-2.a.example or gpu-2.b.example" in fleet.run("history", "demo", "gpu-2", status=1).stderr
    assert "no commit" in fleet.run("history", "demo", "gpu-1.b.example", status=1).stderr


def test_a_node_that_never_had_a_place_came_without_one(fleet):
    reconciled(fleet, inventory={"nodes": ["gpu-[01-17]"]})
    assert "came     without a place" in fleet.run("history", "demo", "gpu-17").stdout


def test_a_shallow_clone_says_so_and_does_not_claim_that_the_node_came(fleet, tmp_path):
    reconciled(fleet)
    recable(fleet, THREE_RACKS)
    recable(fleet, THREE_RACKS | MOVED)
    assert not history(fleet)["shallow"]
    fleet.git("clone", "--depth=2", fleet.root.as_uri(), str(tmp_path / "clone"))
    fleet.root = tmp_path / "clone"
    assert story(fleet) == [("present", "leaf-1"), ("moved", "leaf-2")]
    assert "git fetch --unshallow" in fleet.run("history", "demo", "gpu-01").stdout
    assert "git fetch --unshallow" in fleet.run("history", "demo", "gpu-99", status=1).stderr


@pytest.mark.parametrize("spoil", [lambda text: text[:-200], lambda text: "", lambda text: b"\xff\x00"])
def test_a_broken_lock_is_named_and_is_not_a_departure(fleet, spoil):
    reconciled(fleet)
    fleet.write(LOCK, spoil((fleet.root / LOCK).read_text()))
    commit_all(fleet)
    broken = fleet.git("rev-parse", "HEAD")
    fleet.git("revert", "--no-edit", "HEAD")
    assert story(fleet) == [("added", "leaf-1")]
    assert broken[:10] in history(fleet)["notes"][0]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n  ", "\n    "),
        lambda text: text.replace(', "', ',\n    "'),
        lambda text: text.replace('": "', '":  "'),
        lambda text: re.sub(r'"(gpu-0[1-4])"', r"\1", text),
    ],
    ids=["as written", "windows", "indented", "wrapped", "spaced", "unquoted"],
)
def test_the_excerpt_of_a_lock_places_a_node_as_the_whole_lock_does(fleet, save):
    overrides = [{"group": "spine", "rename": "top"}, {"nodes": "gpu-02", "group": "leaf-2"}]
    reconciled(fleet, overrides=[item | {"reason": "A test"} for item in overrides])
    content = save((fleet.root / LOCK).read_text()).encode()
    for node, place in fleet.topology().places.items():
        assert Topology.from_lock(excerpt.lock_about(content, node, LOCK)).places == {node: place}


def test_a_lock_as_written_is_never_parsed_whole(fleet):
    reconciled(fleet)
    lock = excerpt.lock_about((fleet.root / LOCK).read_bytes(), "gpu-01", LOCK)
    assert lock.groups.keys() == {"leaf-1", "spine"}


@pytest.mark.parametrize(
    ("cluster", "node", "said"),
    [
        ("dmeo", "gpu-01", 'did you mean "demo"'),
        ("demo", "gpu-016", 'did you mean "gpu-16"'),
        ("demo", "gpu-[01-02]", "Name one node"),
        ("new", "gpu-01", "no commit has clusters/new/topology.lock.yaml"),
    ],
)
def test_what_cannot_be_found_is_explained(fleet, cluster, node, said):
    reconciled(fleet)
    declare(fleet, "new")
    cable(fleet, TWO_RACKS, "new")
    assert said in fleet.run("history", cluster, node, status=1).stderr
