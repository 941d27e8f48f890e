import pytest

from tests.settle.site import findings, model, places, reconcile
from tests.support.fabric import Fabric


@pytest.mark.parametrize(
    ("host", "node"),
    [
        ("GPU-1", "gpu-1"),
        ("gpu-1.ib.example.com", "gpu-1"),
        ("gpu-1", "GPU-1.example.com"),
        ("Gpu-1.ib.example.com.", "gpu-1.example.com"),
    ],
)
def test_a_host_matches_whatever_its_case_or_domain(fleet, host, node):
    reconcile(fleet, {host: "leaf"}, inventory={"nodes": [node, "gpu-10"]})
    assert fleet.paths() == {node: ("leaf",)}


def test_a_short_name_that_fits_two_nodes_counts_for_neither(fleet):
    site = {"n1": "l1", "n1.west.example.com": "l2"}
    report = reconcile(fleet, site, inventory={"nodes": "n1.east,n1.west"})
    assert places(fleet) == {"n1.west": "l2"}
    assert findings(report, "ambiguous")[0][0] == ["n1.east", "n1.west"]


def test_of_two_hosts_that_match_one_node_the_exact_one_counts(fleet):
    report = reconcile(fleet, {"N1.old": "l1", "n1": "l2"}, inventory={"nodes": "n1"})
    assert places(fleet) == {"n1": "l2"}
    assert "both n1 and N1.old" in findings(report, "ambiguous")[0][1]


def test_addresses_have_no_domain_to_drop(fleet):
    reconcile(fleet, {"10.0.0.1": "l1", "10.0.0.2": "l2"}, inventory={"nodes": "10.0.0.2"})
    assert fleet.paths() == {"10.0.0.2": ("l2",)}


def test_without_an_inventory_the_lock_keeps_a_hosts_spelling(fleet):
    fleet.declare()
    for spellings in (("gpu-1.example.com", "GPU-1"), ("GPU-1.ib", "Gpu-1")):
        fabric = Fabric()
        for rail, host in enumerate(spellings):
            fabric.adapter(f"{host} mlx5_{rail}", "leaf")
        fleet.put("dump.txt", fabric.dump())
        fleet.run("reconcile")
    assert [node.lower() for node in fleet.paths()] == ["gpu-1"]
    assert fleet.commits() == 1


def test_names_that_differ_further_need_a_rewrite_rule(fleet):
    source = {"source": "model", "file": "0.yaml"}
    fleet.put("0.yaml", model({"dgx[1-2]-ib": "leaf"}))
    fleet.declare(discovery=[source], inventory={"nodes": "gpu-[1-2]"})
    assert '"rewrite" rule' in fleet.run("reconcile", status=1).output
    rewrite = {"match": r"^dgx(\d+)-ib$", "replace": "gpu-${1}"}
    fleet.declare(discovery=[source | {"rewrite": rewrite}], inventory={"nodes": "gpu-[1-2]"})
    fleet.run("reconcile")
    assert places(fleet) == {"gpu-[1-2]": "leaf"}
