import re

import pytest

from tests.settle.site import findings, places, reconcile, show

SITE = {"a[1-2]": "l1/p1/core@r1/s1", "b[1-2]": "l2/p2/core@r2/s2"}
INVENTORY = {"nodes": "a[1-2],b[1-2],c1"}


def overrides(*items):
    return {"overrides": [item | {"reason": "by hand"} for item in items], "inventory": INVENTORY}


@pytest.mark.parametrize(
    ("override", "node", "place"),
    [
        ({"nodes": "a1", "group": "l2"}, "a1", (("l2", "p2", "core"), "r1", "s1")),
        ({"nodes": "c1", "group": "l2"}, "c1", (("l2", "p2", "core"), None, None)),
        ({"nodes": "a1", "path": ["new", "p2"]}, "a1", (("new", "p2", "core"), "r1", "s1")),
        ({"nodes": "a1", "path": ["new", "core"]}, "a1", (("new", "new-t1", "core"), "r1", "s1")),
        ({"nodes": "a1", "path": ["new"]}, "a1", (("new", "new-t1", "new-t2"), "r1", "s1")),
        ({"nodes": "a1", "domain": "r2"}, "a1", (("l1", "p1", "core"), "r2", None)),
        ({"nodes": "a1", "subDomain": "s9"}, "a1", (("l1", "p1", "core"), "r1", "s9")),
        ({"nodes": "a1", "exclude": True}, "a1", None),
        ({"group": "p1", "rename": "east"}, "a1", (("l1", "east", "core"), "r1", "s1")),
        ({"domain": "r1", "rename": "east"}, "a1", (("l1", "p1", "core"), "east", "s1")),
    ],
)
def test_an_override_comes_and_goes_with_no_source_reachable(fleet, override, node, place):
    reconcile(fleet, SITE, **overrides())
    before, states = (fleet.topology().places, fleet.rendered("slurm/topology.conf")), []
    for items in ([override], []):
        show(fleet, SITE, **overrides(*items))
        (fleet.root / "clusters/demo/0.yaml").unlink()
        fleet.run("render")
        states.append((fleet.topology().places, fleet.rendered("slurm/topology.conf")))
    assert states[0][0].get(node) == place
    assert states[1] == before


def test_an_excluded_node_is_in_no_rendered_file(fleet):
    outputs = {"slurm": {}, "nfd": {}, "graph": {}, "kwok": {}}
    reconcile(fleet, SITE | {"c1": "l1/p1/core"}, outputs=outputs, **overrides({"nodes": "c1", "exclude": True}))
    assert [file.name for file, text in fleet.state()[1].items() if re.search(rb"\bc1\b", text)] == [
        "topology.lock.yaml"
    ]


def test_the_run_says_where_discovery_disagrees_and_when_it_has_caught_up(fleet):
    spec = overrides({"nodes": "a1", "group": "l2"})
    [(nodes, message)] = findings(reconcile(fleet, SITE, **spec), "override")
    assert nodes == ["a1"]
    assert re.fullmatch(r"pinned to l2, but discovery says l1: by hand \(clusters/demo/cluster.yaml:\d+\)", message)
    report = reconcile(fleet, SITE | {"a[1-2]": "l2/p2/core@r1/s1"}, **spec)
    assert "you can remove it" in findings(report, "override")[0][1]


def test_a_group_that_a_pin_names_outlives_its_own_nodes(fleet):
    spec = overrides({"group": "l2", "rename": "west"}, {"nodes": "c1", "group": "west"})
    reconcile(fleet, SITE, **spec)
    reconcile(fleet, {"a[1-2]": SITE["a[1-2]"]}, flags=["--forget-missing"], **spec)
    assert places(fleet)["c1"] == "west/p2/core"


def test_a_rename_of_a_group_that_has_gone_is_only_a_finding(fleet):
    spec = overrides({"group": "l2", "rename": "west"})
    reconcile(fleet, SITE, **spec)
    report = reconcile(fleet, {"a[1-2]": SITE["a[1-2]"]}, flags=["--forget-missing"], **spec)
    assert "l2 is gone" in findings(report, "override")[0][1]


@pytest.mark.parametrize(
    ("items", "words"),
    [
        ([{"nodes": "a1", "group": "l9"}], 'there is no group "l9"'),
        ([{"nodes": "a1", "group": "p1"}], "p1 is above tier 0"),
        ([{"nodes": "z1", "group": "l1"}], "z1 is not in the inventory"),
        ([{"nodes": "a1", "path": ["l1", "p2"]}], "l1 exists, and its path is [l1, p1, core]"),
        ([{"nodes": "a1", "path": ["x", "y", "p2"]}], "at most 3 groups"),
        ([{"nodes": "a1", "path": ["b1", "p2"]}], "has the name of a node"),
        ([{"nodes": "a1", "group": "l2"}, {"nodes": "a1", "exclude": True}], "already says where a1 goes"),
        ([{"nodes": "c1", "subDomain": "s1"}], "c1 has no domain"),
        ([{"nodes": "a1", "subDomain": "s2"}], "s2 would be in both r1 and r2"),
        ([{"group": "l1", "rename": "l2"}], "l1 and l2 would both be called l2"),
        ([{"group": "coer", "rename": "x"}], 'did you mean "core"'),
    ],
)
def test_a_wrong_override_is_refused_with_its_line(fleet, items, words):
    show(fleet, SITE, **overrides(*items))
    output = fleet.run("reconcile", status=1).output
    assert re.search(rf"cluster\.yaml:\d+: .*{re.escape(words)}", output)
    assert fleet.state() == ("", {})
