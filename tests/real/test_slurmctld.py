import re

import pytest

from gitopsgen.formats import hostlist
from tests.support.racks import model, rack, reconciled
from tests.support.shared import shared
from tests.support.slurm_files import blocks, topologies
from tests.support.slurmctld import release, slurmctld

pytestmark = pytest.mark.real

# Interleaved, so that a scheduler which went by node order would cross leaves.
INTERLEAVED = model(rack("leaf-1", "n[1,3,5,7]", "a"), rack("leaf-2", "n[2,4,6,8]", "b"))
ONE_RACK = ("n[1,3,5,7]", "n[2,4,6,8]")


def needs(oldest):
    if release() < oldest:
        pytest.skip(f"needs Slurm {oldest} or later on PATH, and this is {release()}")


def groups(topology):
    return {unit.name: {*unit.nodes, *unit.children} for unit in topology.units}


def assert_loaded(slurm, fleet):
    assert groups(slurm.topology()) == groups(topologies(fleet)["default"])
    assert "lack" not in slurm.log()
    assert "Invalid hostnames" not in slurm.log()


def test_a_tree_reads_back_and_keeps_a_job_under_one_leaf(fleet, tmp_path):
    reconciled(fleet, {"slurm": {"version": release()}}, INTERLEAVED)
    with slurmctld(fleet, tmp_path / "slurm") as slurm:
        assert_loaded(slurm, fleet)
        assert slurm.placement("-N4") in ONE_RACK
        assert slurm.placement("-N8") == "n[1-8]"


def test_odd_names_and_unplaced_nodes_read_back(fleet, tmp_path):
    leaves = ["007", "7", "010", "1.10", "1e3", "Leaf_A.b", "row 4/rack:2", "s" + "9" * 24, "s" + "9" * 19, "x" * 80]
    hosts = ["n9", "n09", "n010", "n011", "gpu", "gpu1", "r1-n2-ib", "r1-n3-ib", "a.example.com", "GPU_7"]
    seen = model(*(rack(leaf, host) for leaf, host in zip(leaves, hosts, strict=True)))
    reconciled(fleet, {"slurm": {"version": release()}}, seen, inventory={"nodes": [*hosts, "new[1-2]"]})
    with slurmctld(fleet, tmp_path / "slurm") as slurm:
        assert_loaded(slurm, fleet)
        assert groups(slurm.topology())["no-topology"] == {"new1", "new2"}
        assert slurm.placement("-N2", "-w", "new[1-2]") == "new[1-2]"
        assert set(hostlist.expand(slurm.placement("-N10"))) == set(hosts)


@pytest.mark.parametrize(("options", "placed"), [({}, None), ({"commonRoot": "top"}, "n[1-4]")])
def test_a_job_spans_fabrics_only_under_a_declared_root(fleet, tmp_path, options, placed):
    seen = model(rack("leaf-1", "n[1-2]"), rack("leaf-2", "n[3-4]"), east=["leaf-1"], west=["leaf-2"])
    reconciled(fleet, {"slurm": options}, seen)
    with slurmctld(fleet, tmp_path / "slurm") as slurm:
        assert slurm.placement("-N2") in ("n[1-2]", "n[3-4]")
        assert slurm.placement("-N4") == placed


def test_selene_reads_back_and_keeps_a_job_under_one_leaf(fleet, tmp_path):
    fleet.put("dump.txt", shared("samples/infiniband/selene-compute.txt").read_bytes())
    fleet.declare(inventory={"nodes": ["luna-[0001-0560]"]})
    fleet.run("reconcile")
    paths, unplaced = fleet.paths(), hostlist.fold(fleet.topology().unplaced)
    with slurmctld(fleet, tmp_path / "slurm") as slurm:
        assert_loaded(slurm, fleet)
        assert len(groups(slurm.topology()).keys() - {"no-topology"}) == 25 + 4 + 1
        assert len({paths[node][0] for node in hostlist.expand(slurm.placement("-N18", "-x", unplaced))}) == 1


def assert_verified(fleet, slurm, options):
    """Then n1 and n2 change places in Git, and nobody tells Slurm."""
    outputs = {"slurm": options | {"scontrol": slurm.command("scontrol")}}
    reconciled(fleet, outputs, INTERLEAVED)
    fleet.run("verify")
    reconciled(fleet, outputs, model(rack("leaf-1", "n[2,3,5,7]", "a"), rack("leaf-2", "n[1,4,6,8]", "b")))
    assert re.search(r"n1\b|n\[1-2\]", fleet.run("verify", status=3).stdout)


def test_verify_agrees_with_slurm_until_the_file_changes_and_again_after_a_reconfigure(fleet, tmp_path):
    reconciled(fleet, {"slurm": {}}, INTERLEAVED)
    with slurmctld(fleet, tmp_path / "slurm") as slurm:
        assert_verified(fleet, slurm, {})
        (slurm.folder / "topology.conf").write_text(fleet.rendered("slurm/topology.conf"))
        assert slurm.run("scontrol", "reconfigure").returncode == 0
        fleet.run("verify")


def test_verify_names_a_node_of_slurm_conf_that_is_in_no_switch(fleet, tmp_path):
    reconciled(fleet, {"slurm": {}}, INTERLEAVED)
    extra = "NodeName=n9 NodeAddr=127.0.0.1 Port=21000 CPUs=1 State=IDLE\n"
    with slurmctld(fleet, tmp_path / "slurm", partitions=extra) as slurm:
        reconciled(fleet, {"slurm": {"scontrol": slurm.command("scontrol")}}, INTERLEAVED)
        assert slurm.placement("-N9") is None
        (found,) = fleet.report("verify", status=3)["differences"]
        assert (found["kind"], found["nodes"]) == ("unplaced", ["n9"])


def test_verify_tells_a_slurm_with_no_topology_from_one_that_is_down(fleet, tmp_path):
    reconciled(fleet, {"slurm": {}}, INTERLEAVED)
    with slurmctld(fleet, tmp_path / "slurm", "topology/none", "MessageTimeout=1\n") as slurm:
        reconciled(fleet, {"slurm": {"scontrol": slurm.command("scontrol")}}, INTERLEAVED)
        assert "Slurm has no topology" in fleet.run("verify", status=3).stdout
        # Nothing listens on this port in the controller's own network.
        with (slurm.folder / "slurm.conf").open("a") as conf:
            conf.write("SlurmctldPort=21000\n")
        assert "Unable to contact slurm controller" in fleet.run("verify", status=1).stderr


def test_blocks_read_back_and_keep_a_job_in_one(fleet, tmp_path):
    needs("24.05")
    outputs = blocks(blockSizes=[4, 16], version=release())
    reconciled(fleet, outputs, INTERLEAVED)
    with slurmctld(fleet, tmp_path / "slurm", "topology/block") as slurm:
        assert_loaded(slurm, fleet)
        assert slurm.placement("-N4") in ONE_RACK
        assert_verified(fleet, slurm, outputs["slurm"])


def test_each_topology_of_a_yaml_file_reads_back_and_serves_its_partition(fleet, tmp_path):
    needs("25.05")
    declared = {"near": {}, "nvl": {"plugin": "topology/block"}}
    declared["rest"] = {"plugin": "topology/flat", "clusterDefault": True}
    reconciled(fleet, {"slurm": {"topologies": declared, "version": release()}}, INTERLEAVED)
    partitions = "".join(f"PartitionName={name} Nodes=ALL Topology={name}\n" for name in ("near", "nvl"))
    with slurmctld(fleet, tmp_path / "slurm", partitions=partitions) as slurm:
        for name in ("near", "nvl"):
            assert groups(slurm.topology(name)) == groups(topologies(fleet)[name])
            assert slurm.placement("-N4", "-p", name) in ONE_RACK
        assert_verified(fleet, slurm, {"topologies": declared})
