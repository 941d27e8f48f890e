"""Nodes that an output has no place for."""

import pytest

from tests.support.racks import DOMAIN, TIER, declare, model, rack, reconciled, refusal, slurm_paths
from tests.support.slinky import DYNAMIC

FABRIC, DOMAIN_ONLY = rack("leaf", "n[1-2]"), rack(None, "n[3-4]", "nvl")
BLOCK = {"plugin": "topology/block"}
FLAT = {"plugin": "topology/flat"}


def findings(fleet, outputs, racks, **spec):
    declare(fleet, outputs, racks, **spec)
    return [(item["nodes"], item["message"]) for item in fleet.report("reconcile")["findings"]]


@pytest.mark.parametrize(
    ("output", "options", "nodes", "cause"),
    [
        ("slurm", {}, ["n3", "n4"], "no source gives a path in a fabric, so these nodes go under the switch"),
        ("slinky", DYNAMIC, ["n3", "n4"], "under the switch no-topology"),
        ("slurm", BLOCK, ["n1", "n2"], "accelerator domain, so these nodes are in no block"),
        ("slurm", {"topologies": {"a": {"nodes": "n[1-2]"}}}, ["n3", "n4"], "in none of the topologies"),
        ("kueue", {}, ["n3", "n4"], f"the level {TIER.format(2)}"),
        ("kai", {"levels": [DOMAIN]}, ["n1", "n2"], f"the level {DOMAIN}"),
        ("volcano", {}, ["n3", "n4"], "in no HyperNode"),
    ],
)
def test_every_run_names_the_nodes_and_the_cause(fleet, output, options, nodes, cause):
    [(named, message)] = findings(fleet, {"nfd": {}, output: options}, model(FABRIC, DOMAIN_ONLY))
    assert (named, message.partition(":")[0]) == (nodes, output)
    assert cause in message
    assert message in fleet.run("reconcile").stdout
    assert fleet.commits() == 1


def test_an_unplaced_node_is_named_once_and_an_excluded_one_never(fleet):
    outputs = {"nfd": {}, "slurm": {}, "kueue": {}, "volcano": {}}
    overrides = [{"nodes": "n[3-4]", "exclude": True, "reason": "lent out"}]
    assert findings(fleet, outputs, model(FABRIC, DOMAIN_ONLY, rack(None, "bare")), overrides=overrides) == []
    assert "unplaced bare  no source gives a place" in fleet.run("plan").stdout


@pytest.mark.parametrize("options", [FLAT, {"topologies": {"a": BLOCK | {"clusterDefault": True}, "b": FLAT}}])
def test_blocks_and_flat_topologies_need_no_path(fleet, options):
    assert findings(fleet, {"slurm": options}, model(DOMAIN_ONLY)) == []


@pytest.mark.parametrize("output", ["slurm", "slinky"])
def test_a_tree_of_a_sites_blocks_is_refused_and_blocks_are_advised(fleet, output):
    fleet.put("site.conf", "BlockName=rackb Nodes=kite[1-4]\nBlockName=racka Nodes=kite[5-8]\nBlockSizes=2,8\n")
    fleet.declare(discovery=[{"source": "slurm", "file": "site.conf"}], outputs={output: {}})
    message = fleet.run("reconcile", status=1).stderr
    assert f"{output} would place no node. kite[1-8]: no source gives a path" in message
    assert "`plugin: topology/block`" in message
    assert fleet.commits() == 0


def test_one_topology_that_places_nodes_is_enough(fleet):
    topologies = {"fabric": {"clusterDefault": True}, "nvl": BLOCK}
    [(nodes, message)] = findings(fleet, {"slurm": {"topologies": topologies}}, model(DOMAIN_ONLY))
    assert nodes == ["n3", "n4"]
    assert message.endswith("no-topology of fabric")


@pytest.mark.parametrize("output", ["kueue", "kai", "volcano"])
def test_levels_that_no_one_node_has_together_are_refused(fleet, output):
    outputs = {"nfd": {}, output: {"levels": [TIER.format(0), DOMAIN]}}
    assert f"{output} would place no node" in refusal(fleet, outputs, model(FABRIC, DOMAIN_ONLY))


@pytest.mark.parametrize("output", ["nfd", "nodeLabels", "kwok", "graph"])
def test_an_output_that_is_left_with_only_unplaced_nodes_is_refused(fleet, output):
    overrides = [{"nodes": "n[1-2]", "exclude": True, "reason": "lent out"}]
    message = refusal(fleet, {output: {}}, model(FABRIC, rack(None, "bare")), overrides=overrides)
    assert f"{output} would place no node. bare: no source gives a place" in message


def test_an_elastic_inventory_gets_the_finding_and_no_failure(fleet):
    result = reconciled(fleet, {"slurm": {}}, model(DOMAIN_ONLY), inventory={"elastic": True})
    assert slurm_paths(fleet) == {"n3": ("no-topology",), "n4": ("no-topology",)}
    assert "under the switch no-topology" in result.stdout
