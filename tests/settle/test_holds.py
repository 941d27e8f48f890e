import pytest

from tests.settle.site import findings, model, places, reconcile, show
from tests.support.fabric import fat_tree

SITE = {"a[1-4]": "l1/p", "b[1-4]": "l2/p"}
WITHOUT_B4 = {"a[1-4]": "l1/p", "b[1-3]": "l2/p"}


@pytest.mark.parametrize("switches_too", [False, True], ids=["hosts", "hosts and leaves"])
@pytest.mark.parametrize(
    ("pods", "units", "dark"),
    [(1, 4, [2]), (1, 2, [1]), (2, 2, [1]), (2, 2, [3, 4]), (2, 2, [1, 3]), (3, 2, [1, 2, 3])],
    ids=["a rack", "all racks but one", "half a pod", "all pods but one", "one rack left a pod", "a pod and a half"],
)
def test_what_is_powered_off_is_held_and_commits_nothing(fleet, pods, units, dark, switches_too):
    fabric = fat_tree(pods, units, hosts=2, rails=2)
    fleet.declare()
    fleet.put("dump.txt", fabric.dump())
    fleet.run("reconcile")
    before = fleet.state()
    hosts = [host for host, path in fabric.truth.items() if int(path[0].removeprefix("su-")) in dark]
    fabric.power_off(*hosts)
    for leaf in [f"su-{unit:02}-leaf-{rail}" for unit in dark for rail in range(2) if switches_too]:
        fabric.remove(leaf)
    fleet.put("dump.txt", fabric.dump())
    assert fleet.report("reconcile")["nodes"]["held"] == hosts
    assert fleet.state() == before


def test_a_node_that_a_live_inventory_drops_is_held(fleet):
    inventory = {"source": "slurm", "file": "sinfo.txt"}
    for nodes, held in (("a[1-4],b[1-4]", []), ("a[1-4],b[1-3]", ["b4"])):
        fleet.put("sinfo.txt", f"NODELIST PARTITION\n{nodes} gpu\n")
        assert reconcile(fleet, SITE, inventory=inventory)["nodes"]["held"] == held
    assert fleet.commits() == 1


def test_a_node_that_a_live_inventory_respells_is_not_there_twice(fleet):
    for nodes in ("A1,a[2-4]", "a[1-4]"):
        fleet.put("sinfo.txt", f"NODELIST PARTITION\n{nodes} gpu\n")
        reconcile(fleet, SITE, inventory={"source": "slurm", "file": "sinfo.txt"})
    assert places(fleet) == {"a[1-4]": "l1/p"}


def test_a_domain_that_is_absent_for_now_is_kept(fleet):
    reconcile(fleet, {"a[1-4]": "l1@rack"})
    report = reconcile(fleet, {"a[1-3]": "l1@rack", "a4": "l1"})
    assert [nodes for nodes, _ in findings(report, "domain-held")] == [["a4"]]
    assert fleet.commits() == 1


def test_a_held_node_keeps_its_labels_while_another_source_still_gives_its_domain(fleet):
    show(fleet, SITE, {"b[1-4]": "@rack"})
    for site in (SITE, WITHOUT_B4):
        fleet.put("0.yaml", model(site, labels={"zone": "z1"}))
        fleet.run("reconcile")
    assert fleet.topology().lock.nodes["b4"].labels == {"zone": "z1"}
    assert fleet.commits() == 1


@pytest.mark.parametrize(("flags", "removed"), [(["--forget", "b[3-4]"], 2), (["--forget-missing"], 3)])
def test_forgetting_removes_held_nodes(fleet, flags, removed):
    reconcile(fleet, SITE)
    report = reconcile(fleet, {"a[1-4]": "l1/p", "b1": "l2/p"}, flags=flags)
    assert report["nodes"]["removed"] == ["b2", "b3", "b4"][-removed:]
    assert len(fleet.paths()) == 8 - removed


def test_forgetting_a_seen_or_unknown_node_changes_nothing_and_says_so(fleet):
    reconcile(fleet, SITE)
    report = reconcile(fleet, SITE, flags=["--forget", "a1,z9"])
    assert [nodes for nodes, _ in findings(report, "forget")] == [["z9"], ["a1"]]
    assert fleet.commits() == 1


def test_a_forgotten_node_that_is_still_listed_is_unplaced(fleet):
    inventory = {"nodes": "a[1-4],b[1-4]"}
    reconcile(fleet, SITE, inventory=inventory)
    assert reconcile(fleet, WITHOUT_B4, inventory=inventory, flags=["--forget", "b4"])["nodes"]["unplaced"] == ["b4"]


def test_taking_a_node_off_the_list_removes_it_without_discovery(fleet):
    reconcile(fleet, SITE, inventory={"nodes": "a[1-4],b[1-4]"})
    show(fleet, SITE, inventory={"nodes": "a[1-4],b[1-3]"})
    fleet.run("render")
    assert places(fleet) == WITHOUT_B4


def test_findings_reach_no_file_and_no_commit_message(fleet):
    reconcile(fleet, SITE)
    pin = {"nodes": "a1", "group": "l2", "reason": "unmistakable"}
    show(fleet, WITHOUT_B4, overrides=[pin], outputs={"slurm": {}, "nfd": {}, "graph": {}})
    output, history = fleet.run("reconcile").output, fleet.git("log", "--patch")
    for words in ("unmistakable", "discovery says", "not seen"):
        assert words in output
        assert words not in history


def test_an_elastic_cluster_turns_over_and_scales_to_zero_and_back(fleet):
    outputs = {"slurm": {}, "nfd": {}, "nodeLabels": {}}
    for site in (SITE, {"a[1-4]": "l7/q/core"}, {}, {"c[1-9]": "l1/p"}):
        report = reconcile(fleet, site, inventory={"elastic": True}, outputs=outputs)
        assert (places(fleet), report["nodes"]["held"]) == (site, [])
        assert len(fleet.objects(kind="Node")) == len(fleet.paths())


def test_only_the_nodes_of_an_elastic_hostlist_go_freely(fleet):
    inventory = {"elastic": "b[1-99]"}
    reconcile(fleet, {"a[1-4]": "l1/p", "b[1-20]": "l2/p"}, inventory=inventory)
    assert reconcile(fleet, {"a[1-3]": "l1/p"}, inventory=inventory)["nodes"]["held"] == ["a4"]
    assert places(fleet) == {"a[1-4]": "l1/p"}


def test_a_deeper_elastic_pool_with_its_own_source_scales_to_zero_without_touching_the_rest(fleet):
    inventory, pool = {"elastic": "c[1-99]"}, {"c[1-20]": "n3/n2/n1"}
    for cloud in (pool, {}, pool):
        reconcile(fleet, SITE, cloud, inventory=inventory)
        assert places(fleet) == {"a[1-4]": "l1/p/p-t2", "b[1-4]": "l2/p/p-t2"} | cloud


def test_an_elastic_pool_does_not_excuse_an_empty_source_of_lasting_nodes(fleet):
    inventory, pool = {"elastic": "c[1-99]"}, {"c[1-20]": "n2/n1"}
    reconcile(fleet, SITE, pool, inventory=inventory)
    assert "did not see 8 of 8" in str(reconcile(fleet, {}, pool, inventory=inventory, status=1))
