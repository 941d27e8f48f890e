"""`list` and `show`."""

import json

import pytest

from tests.support.racks import TextFile
from tests.support.small_cluster import declared, reconciled

OVERRIDES = [
    {"nodes": "gpu-01", "group": "leaf-2", "reason": "recabled"},
    {"nodes": "gpu-02", "exclude": True, "reason": "in repair"},
]


@pytest.mark.parametrize("form", ["text", "json"])
def test_list_has_discovered_and_pending_clusters(fleet, snapshot, form):
    reconciled(fleet)
    declared(fleet, "new", runner="on-site")
    assert fleet.run("list", "--format", form).stdout == snapshot(extension_class=TextFile)


def test_an_empty_fleet_lists_as_empty_but_cannot_be_reconciled(fleet):
    result = fleet.run("list", "--format", "json")
    assert json.loads(result.stdout) == {"formatVersion": 1, "clusters": [], "failed": []}
    assert "gitopsgen init" in result.stderr
    assert "gitopsgen init" in fleet.run("reconcile", status=1).stderr


def test_a_broken_declaration_hides_no_cluster_from_the_list(fleet):
    declared(fleet)
    fleet.put("cluster.yaml", "spec: [", "broken")
    listed = json.loads(fleet.run("list", "--format", "json", status=1).stdout)
    assert [[item["name"] for item in listed[key]] for key in ("clusters", "failed")] == [["demo"], ["broken"]]


@pytest.mark.parametrize("node", ["", "gpu-01", "gpu-02", "gpu-17"], ids=["tree", "pinned", "excluded", "unplaced"])
def test_show_prints(fleet, snapshot, node):
    reconciled(fleet, inventory={"nodes": ["gpu-[01-17]"]}, overrides=OVERRIDES)
    assert fleet.run("show", "demo", *node.split()).stdout == snapshot(extension_class=TextFile)


def test_show_gives_programs_the_same_places(fleet):
    reconciled(fleet, overrides=OVERRIDES)
    tree = json.loads(fleet.run("show", "demo", "--format", "json").stdout)
    node = json.loads(fleet.run("show", "demo", "GPU-01.example.com", "--format", "json").stdout)
    assert tree["nodes"]["gpu-01"]["path"] == node["path"] == ["leaf-2", "spine"]
    assert {group["name"]: len(group["nodes"]) for group in tree["groups"]} == {"leaf-1": 6, "leaf-2": 9, "spine": 15}
    assert (tree["formatVersion"], tree["excluded"]) == (1, ["gpu-02"])
    assert (node["state"], node["discovered"]["path"]) == ("pinned", ["leaf-1", "spine"])
    assert 'has no node "gpu-99"' in fleet.run("show", "demo", "gpu-99", status=1).stderr


def test_a_short_name_finds_a_full_one_unless_two_share_it(fleet):
    nodes = ["gpu-[01-16].a.example.com", "spare.a.example.com", "spare.b.example.com"]
    reconciled(fleet, inventory={"nodes": nodes})
    assert fleet.run("show", "demo", "GPU-01").stdout.startswith("gpu-01.a.example.com: placed")
    error = fleet.run("show", "demo", "spare", status=1).stderr
    assert "could be spare.a.example.com,spare.b.example.com. Give the full name." in error


def test_an_unplaced_node_that_is_elastic_says_so(fleet):
    reconciled(fleet, inventory={"nodes": ["gpu-[01-18]"], "elastic": {"nodes": "gpu-18"}})
    why = [
        json.loads(fleet.run("show", "demo", node, "--format", "json").stdout)["whyUnplaced"]
        for node in ("gpu-16", "gpu-17", "gpu-18")
    ]
    listed = "The inventory lists it, but it has no place from model."
    assert why == [None, listed, f"{listed} It is elastic, so it has a place only while a source shows it."]


def test_list_and_show_name_each_freeze(fleet):
    reconciled(fleet, inventory={"nodes": ["gpu-[01-17]"]})
    freeze = [{"nodes": "GPU-02,gpu-1?", "reason": "ticket 7"}, {"reason": "audit"}]
    declared(fleet, inventory={"nodes": ["gpu-[01-17]"]}, freeze=freeze)
    expected = [{"nodes": "GPU-02,gpu-1?", "reason": "ticket 7"}, {"nodes": None, "reason": "audit"}]
    for command in (["list"], ["show", "demo"]):
        text = fleet.run(*command).stdout
        assert 'frozen  GPU-02,gpu-1?: "ticket 7"\n' in text
        assert 'frozen  the whole cluster: "audit"\n' in text
        answer = json.loads(fleet.run(*command, "--format", "json").stdout)
        assert answer.get("clusters", [answer])[0]["freezes"] == expected
    for node, reasons in {
        "gpu-01": ["audit"],
        "gpu-02": ["ticket 7", "audit"],
        "gpu-10": ["ticket 7", "audit"],
    }.items():
        assert json.loads(fleet.run("show", "demo", node, "--format", "json").stdout)["freezes"] == reasons
    unplaced = fleet.run("show", "demo", "gpu-17").stdout
    assert "frozen      ticket 7" in unplaced
    assert "until the freeze is lifted" in unplaced
    assert "ticket 7" in fleet.run("show", "demo", "--format", "html").stdout
