"""A named topology whose partition or selector has no node."""

import pytest

from tests.support.api_server import node, saved
from tests.support.racks import declare, model, rack
from tests.support.slinky import DYNAMIC, RACKS, unit_names
from tests.support.slurm_files import lines, topologies

BLOCK = {"plugin": "topology/block"}
EVERY_NODE = {"all": {"clusterDefault": True}}


def partition(fleet, nodes, options, racks=RACKS, others=EVERY_NODE, status=0, **inventory):
    fleet.put("sinfo.txt", f"NODELIST PARTITION\nn[1-4] all\n{nodes} spare\n")
    outputs = {"slurm": {"topologies": others | {"spare": options | {"partition": "spare"}}}}
    declare(fleet, outputs, racks, inventory={"source": "slurm", "file": "sinfo.txt", **inventory})
    return fleet.run("reconcile", status=status)


@pytest.mark.parametrize(("options", "kind"), [({}, "tree"), (BLOCK, "block"), (BLOCK | {"blockSizes": [2]}, "block")])
def test_an_empty_partition_is_flat_until_it_has_nodes(fleet, options, kind):
    assert "no node of the cluster is in topology spare now" in partition(fleet, "", options).stdout
    assert {name: item.kind for name, item in topologies(fleet).items()} == {"all": "tree", "spare": "flat"}
    fleet.run("render", "--check")
    partition(fleet, "n[3-4]", options)
    assert topologies(fleet)["spare"].kind == kind
    partition(fleet, "", options)
    assert topologies(fleet)["spare"].kind == "flat"
    fleet.run("render", "--check")


def test_blocks_have_their_old_slots_when_the_nodes_return(fleet):
    partition(fleet, "n[3-4]", BLOCK)
    partition(fleet, "", BLOCK)
    partition(fleet, "n[1-4]", BLOCK)
    assert lines(fleet, "spare") == ["nvl-2=n[3-4]", "nvl-1=n[1-2]"]


def test_an_elastic_pool_of_blocks_of_unknown_size_is_flat(fleet):
    partition(fleet, "", BLOCK, elastic=True)
    assert topologies(fleet)["spare"].kind == "flat"


def test_a_file_of_only_empty_topologies_is_refused(fleet):
    assert "n[1-4]: these nodes are in none" in partition(fleet, "", {}, others={}, status=1).stderr


def test_members_with_no_domain_are_still_refused_blocks(fleet):
    result = partition(fleet, "n1", BLOCK, model(rack("leaf", "n[1-4]")), status=1)
    assert "topology/block needs accelerator domains" in result.stderr


@pytest.mark.parametrize(("options", "held"), [({}, "core"), (BLOCK, "nvl-1")])
def test_a_name_that_a_dynamic_node_may_hold_outlasts_the_last_member(fleet, options, held):
    spare = {"spare": options | {"nodeSelector": {"pool": "spare"}}}
    outputs = {"slinky": DYNAMIC | {"topologies": EVERY_NODE | spare}}
    declare(fleet, outputs, RACKS, inventory={"source": "kubernetes", "file": "nodes.json"})
    for pool, expected in (("main", set()), ("spare", {held}), ("main", {held})):
        fleet.put("nodes.json", saved([node("n1", {"pool": pool}), node("n3")]))
        fleet.run("reconcile")
        assert set(unit_names(fleet)["spare"]) - {"no-topology"} == expected
        fleet.run("render", "--check")
