"""A Node that is created again needs a commit, since Argo CD does not retry one that it has given up."""

import pytest

from tests.support.fleet import ARGOCD
from tests.support.racks import declare, model, rack
from tests.support.small_cluster import LOCK

OUTPUTS = {"nodeLabels": {}, "argocd": ARGOCD}
SAVED = {"source": "kubernetes", "file": "nodes.json"}
SYNCED = {"gitopsgen/partial": "true"}


def reconcile(fleet, outputs=OUTPUTS, overrides=(), **n2):
    """`n2` is the metadata of that Node. n1 never changes."""
    items = [{"metadata": {"name": "n1", "uid": "one"}}, {"metadata": {"name": "n2", **n2}}]
    fleet.put("nodes.json", {"items": items})
    declare(fleet, outputs, model(rack("leaf", "n[1-2]")), inventory=SAVED, overrides=overrides)
    return fleet.run("reconcile").stdout


@pytest.mark.parametrize("overrides", [[], [{"nodes": "n2", "exclude": True, "reason": "repair"}]], ids=["in", "out"])
def test_a_node_that_left_and_returned_between_two_runs_makes_one_commit_of_the_lock(fleet, overrides):
    reconcile(fleet, uid="first")
    reconcile(fleet, overrides=overrides, uid="first", annotations=SYNCED)
    before = fleet.commits()
    assert "a new Node for `n2`," in reconcile(fleet, overrides=overrides, uid="second")
    assert fleet.git("diff", "--name-only", "HEAD^", "HEAD") == LOCK
    reconcile(fleet, overrides=overrides, uid="second")
    reconcile(fleet, overrides=overrides, uid="second", annotations=SYNCED)
    assert fleet.commits() == before + 1
    fleet.run("render", "--check")


def test_a_freeze_keeps_the_place_of_a_deleted_node_but_not_its_manifest(fleet):
    reconcile(fleet, uid="first")
    fleet.put("nodes.json", {"items": [{"metadata": {"name": "n1", "uid": "one"}}]})
    declare(fleet, OUTPUTS, model(rack("leaf", "n1")), inventory=SAVED, freeze=[{"reason": "recabling"}])
    fleet.run("reconcile", "--forget-missing")
    assert list(fleet.paths()) == ["n1", "n2"]
    assert [node["metadata"]["name"] for node in fleet.objects(kind="Node")] == ["n1"]
    fleet.run("render", "--check")


def test_a_node_that_self_heal_has_labelled_again_changes_nothing(fleet):
    assert "new Node" not in reconcile(fleet, uid="first")
    reconcile(fleet, uid="second", annotations=SYNCED)
    assert fleet.commits() == 1


def test_a_new_node_changes_nothing_where_no_output_writes_nodes(fleet):
    for uid in ("first", "second"):
        reconcile(fleet, {"nfd": {}, "argocd": ARGOCD}, uid=uid)
    assert fleet.commits() == 1


def test_the_report_says_when_saved_nodes_have_no_uid(fleet):
    assert "metadata.uid" in reconcile(fleet)
    assert "metadata.uid" not in reconcile(fleet, uid="first")


@pytest.mark.parametrize(("outputs", "warns"), [(OUTPUTS, True), ({"nfd": {}, "argocd": ARGOCD}, False)])
def test_validate_and_the_report_say_when_the_inventory_cannot_see_nodes(fleet, outputs, warns):
    declare(fleet, outputs, inventory={"nodes": ["n[1-3]"]})
    for command in ("reconcile", "validate"):
        assert ("deleted or created again" in fleet.run(command).output) == warns
