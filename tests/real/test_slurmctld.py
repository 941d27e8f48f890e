import re

import pytest

from gitopsgen.formats import hostlist
from tests.support.racks import model, rack, reconciled
from tests.support.shared import shared
from tests.support.slurm_files import blocks, lines, topologies
from tests.support.slurmctld import OLD, RELEASES, slurmctld

pytestmark = pytest.mark.real

# Interleaved, so that a scheduler which went by node order would cross leaves.
INTERLEAVED = model(rack("leaf-1", "n[1,3,5,7]", "a"), rack("leaf-2", "n[2,4,6,8]", "b"))
ONE_RACK = ("n[1,3,5,7]", "n[2,4,6,8]")


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


def groups(topology):
    return {unit.name: {*unit.nodes, *unit.children} for unit in topology.units}


def assert_loaded(slurm, fleet):
    assert groups(slurm.topology()) == groups(topologies(fleet)["default"])
    assert "lack" not in slurm.log()
    assert "Invalid hostnames" not in slurm.log()


def test_a_tree_reads_back_and_keeps_a_job_under_one_leaf(fleet, tmp_path, release):
    reconciled(fleet, {"slurm": {"version": release}}, INTERLEAVED)
    with slurmctld(fleet, tmp_path / "slurm", release=release) as slurm:
        assert_loaded(slurm, fleet)
        assert slurm.placement("-N4") in ONE_RACK
        assert slurm.placement("-N8") == "n[1-8]"


def test_odd_names_and_unplaced_nodes_read_back(fleet, tmp_path, release):
    leaves = ["007", "7", "010", "1.10", "1e3", "Leaf_A.b", "row 4/rack:2", "s" + "9" * 24, "s" + "9" * 19, "x" * 80]
    hosts = ["n9", "n09", "n010", "n011", "gpu", "gpu1", "r1-n2-ib", "r1-n3-ib", "a.example.com", "GPU_7"]
    seen = model(*(rack(leaf, host) for leaf, host in zip(leaves, hosts, strict=True)))
    reconciled(fleet, {"slurm": {"version": release}}, seen, inventory={"nodes": [*hosts, "new[1-2]"]})
    with slurmctld(fleet, tmp_path / "slurm", release=release) as slurm:
        assert_loaded(slurm, fleet)
        assert groups(slurm.topology())["no-topology"] == {"new1", "new2"}
        assert slurm.placement("-N2", "-w", "new[1-2]") == "new[1-2]"
        assert set(hostlist.expand(slurm.placement("-N10"))) == set(hosts)


@pytest.mark.parametrize(("options", "placed"), [({}, None), ({"commonRoot": "top"}, "n[1-4]")])
def test_a_job_spans_fabrics_only_under_a_declared_root(fleet, tmp_path, release, options, placed):
    seen = model(rack("leaf-1", "n[1-2]"), rack("leaf-2", "n[3-4]"), east=["leaf-1"], west=["leaf-2"])
    reconciled(fleet, {"slurm": options}, seen)
    with slurmctld(fleet, tmp_path / "slurm", release=release) as slurm:
        assert slurm.placement("-N2") in ("n[1-2]", "n[3-4]")
        assert slurm.placement("-N4") == placed


def test_selene_reads_back_and_keeps_a_job_under_one_leaf(fleet, tmp_path, release):
    fleet.put("dump.txt", shared("samples/infiniband/selene-compute.txt").read_bytes())
    fleet.declare(inventory={"nodes": ["luna-[0001-0560]"]})
    fleet.run("reconcile")
    paths, unplaced = fleet.paths(), hostlist.fold(fleet.topology().unplaced)
    with slurmctld(fleet, tmp_path / "slurm", release=release) as slurm:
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


def test_verify_agrees_with_slurm_until_the_file_changes_and_again_after_a_reconfigure(fleet, tmp_path, release):
    reconciled(fleet, {"slurm": {}}, INTERLEAVED)
    with slurmctld(fleet, tmp_path / "slurm", release=release) as slurm:
        assert_verified(fleet, slurm, {})
        (slurm.folder / "topology.conf").write_text(fleet.rendered("slurm/topology.conf"))
        assert slurm.run("scontrol", "reconfigure").returncode == 0
        fleet.run("verify")


def test_verify_names_a_node_of_slurm_conf_that_is_in_no_switch(fleet, tmp_path, release):
    reconciled(fleet, {"slurm": {}}, INTERLEAVED)
    extra = "NodeName=n9 NodeAddr=127.0.0.1 Port=21000 CPUs=1 State=IDLE\n"
    with slurmctld(fleet, tmp_path / "slurm", partitions=extra, release=release) as slurm:
        reconciled(fleet, {"slurm": {"scontrol": slurm.command("scontrol")}}, INTERLEAVED)
        assert slurm.placement("-N9") is None
        (found,) = fleet.report("verify", status=3)["differences"]
        assert (found["kind"], found["nodes"]) == ("unplaced", ["n9"])


def test_verify_tells_a_slurm_with_no_topology_from_one_that_is_down(fleet, tmp_path, release):
    reconciled(fleet, {"slurm": {}}, INTERLEAVED)
    with slurmctld(fleet, tmp_path / "slurm", "topology/none", "MessageTimeout=1\n", release=release) as slurm:
        reconciled(fleet, {"slurm": {"scontrol": slurm.command("scontrol")}}, INTERLEAVED)
        assert "Slurm has no topology" in fleet.run("verify", status=3).stdout
        # Nothing listens on this port in the controller's own network.
        with (slurm.folder / "slurm.conf").open("a") as conf:
            conf.write("SlurmctldPort=21000\n")
        assert "Unable to contact slurm controller" in fleet.run("verify", status=1).stderr


def test_blocks_read_back_and_keep_a_job_in_one(fleet, tmp_path):
    outputs = blocks(blockSizes=[4, 16])
    reconciled(fleet, outputs, INTERLEAVED)
    with slurmctld(fleet, tmp_path / "slurm", "topology/block") as slurm:
        assert_loaded(slurm, fleet)
        assert slurm.placement("-N4") in ONE_RACK
        assert_verified(fleet, slurm, outputs["slurm"])


def test_each_topology_of_a_yaml_file_reads_back_and_serves_its_partition(fleet, tmp_path):
    declared = {"near": {}, "nvl": {"plugin": "topology/block"}}
    declared["rest"] = {"plugin": "topology/flat", "clusterDefault": True}
    reconciled(fleet, {"slurm": {"topologies": declared}}, INTERLEAVED)
    partitions = "".join(f"PartitionName={name} Nodes=ALL Topology={name}\n" for name in ("near", "nvl"))
    with slurmctld(fleet, tmp_path / "slurm", partitions=partitions) as slurm:
        for name in ("near", "nvl"):
            assert groups(slurm.topology(name)) == groups(topologies(fleet)[name])
            assert slurm.placement("-N4", "-p", name) in ONE_RACK
        assert_verified(fleet, slurm, {"topologies": declared})


def fits_one_block(slurm, fleet, size, *options, topology="default"):
    nodes = set(hostlist.expand(slurm.placement(f"-N{size}", *options)))
    return len(nodes) == size and any(nodes <= members for members in groups(topologies(fleet)[topology]).values())


def test_padding_keeps_later_blocks_in_their_aggregates(fleet, tmp_path):
    racks = [rack(f"leaf-{number}", f"n[{number},{number + 4}]", f"d{number}") for number in (1, 2, 3, 4)]
    outputs = blocks(blockSizes=[2, 4, 8])
    reconciled(fleet, outputs, model(*racks))
    reconciled(fleet, outputs, model(*racks[1:]), "--forget-missing", "--drop-retired")
    assert lines(fleet) == ["padding-1", "d2=n[2,6]", "d3=n[3,7]", "d4=n[4,8]"]
    with slurmctld(fleet, tmp_path / "slurm", "topology/block") as slurm:
        assert_loaded(slurm, fleet)
        assert slurm.placement("-N4") == "n[3-4,7-8]"
        assert slurm.placement("-N4", "-x", "n[4,8]") is None


def test_a_job_stays_in_a_sub_domain_and_a_larger_one_in_its_domain(fleet, tmp_path, monkeypatch):
    parts = [(f"n[{number},{number + 5}]", "ab"[number % 2], f"part-{number}") for number in range(1, 6)]
    reconciled(fleet, blocks(), model(*(rack("leaf", *part) for part in parts)))
    with slurmctld(fleet, tmp_path / "slurm", "topology/block") as slurm:
        assert_loaded(slurm, fleet)
        assert fits_one_block(slurm, fleet, 2)
        assert slurm.placement("-N6") == "n[1,3,5-6,8,10]"
        slurm.put_on_path(monkeypatch)
        fleet.run("verify")


def test_a_split_domain_loads_and_holds_a_job_of_its_size(fleet, tmp_path):
    reconciled(fleet, blocks(blockSizes=[2, 4]), INTERLEAVED)
    assert len(lines(fleet)) == 4
    with slurmctld(fleet, tmp_path / "slurm", "topology/block") as slurm:
        assert_loaded(slurm, fleet)
        assert fits_one_block(slurm, fleet, 2)
        assert slurm.placement("-N4") in ONE_RACK


def test_odd_names_read_back_from_a_yaml_file(fleet, tmp_path, monkeypatch):
    names = ["007", "7", "1.10", "1e3", "true", "null", "no", "0x1F"]
    seen = model(*(rack(name, f"n{index}", f"{name}") for index, name in enumerate(names)))
    declared = {"010": {"clusterDefault": True}, "yes": {"plugin": "topology/block", "blockSizes": [1, 2]}}
    reconciled(fleet, {"slurm": {"topologies": declared}}, seen)
    with slurmctld(fleet, tmp_path / "slurm") as slurm:
        for name in declared:
            assert groups(slurm.topology(name)) == groups(topologies(fleet)[name])
        slurm.put_on_path(monkeypatch)
        fleet.run("verify")


def test_each_partition_follows_its_own_topology(fleet, tmp_path):
    """Leaves and domains cut across each other, so no placement suits two topologies."""
    cells = [("leaf-1", "n[1,5]", "a"), ("leaf-1", "n[3,7]", "b"), ("leaf-2", "n[2,6]", "a"), ("leaf-2", "n[4,8]", "b")]
    declared = {"near": {}, "nvl": {"plugin": "topology/block"}}
    declared["rest"] = {"plugin": "topology/flat", "clusterDefault": True}
    reconciled(fleet, {"slurm": {"topologies": declared}}, model(*(rack(*cell) for cell in cells)))
    partitions = "".join(f"PartitionName={name} Nodes=ALL Topology={name}\n" for name in ("near", "nvl"))
    with slurmctld(fleet, tmp_path / "slurm", partitions=partitions) as slurm:
        assert slurm.placement("-N4", "-p", "near") in ONE_RACK
        assert slurm.placement("-N4", "-p", "nvl") in ("n[1-2,5-6]", "n[3-4,7-8]")
        assert slurm.placement("-N4", "-p", "all") == "n[1-4]"


def found(fleet, *flags):
    return [(item["kind"], item["subject"]) for item in fleet.report("verify", *flags, status=3)["differences"]]


def test_a_flat_topology_loads_and_verify_tells_it_from_a_tree(fleet, tmp_path, monkeypatch):
    flat = {"slurm": {"plugin": "topology/flat"}}
    reconciled(fleet, flat, INTERLEAVED)
    with slurmctld(fleet, tmp_path / "slurm") as slurm:
        slurm.put_on_path(monkeypatch)
        assert slurm.placement("-N4") == "n[1-4]"
        assert fleet.report("verify")["checked"] == ["slurm topology default, flat, against scontrol"]

        reconciled(fleet, {"slurm": {}}, INTERLEAVED)
        assert found(fleet) == [("different", "file"), ("different", "plugin")]
        (slurm.folder / "topology.conf").write_text(fleet.rendered("slurm/topology.conf"))
        (slurm.folder / "topology.yaml").unlink()
        slurm.run("scontrol", "reconfigure")
        fleet.run("verify")

        reconciled(fleet, flat, INTERLEAVED)
        assert found(fleet) == [("different", "plugin")]


@pytest.mark.parametrize("in_yaml", [False, True])
@pytest.mark.parametrize(("loaded", "in_git"), [([2, 4, 8], [2, 8]), ([2], [2, 4, 8]), ([2, 8, 32], [2, 8, 16])])
def test_verify_compares_every_block_size(fleet, tmp_path, monkeypatch, in_yaml, loaded, in_git):
    racks = model(*(rack("leaf", f"n[{2 * number}-{2 * number + 1}]", f"d{number}") for number in range(16)))

    def outputs(sizes):
        return (
            {"slurm": {"topologies": {"nvl": blocks(blockSizes=sizes)["slurm"]}}}
            if in_yaml
            else blocks(blockSizes=sizes)
        )

    reconciled(fleet, outputs(loaded), racks)
    with slurmctld(fleet, tmp_path / "slurm", "topology/block") as slurm:
        slurm.put_on_path(monkeypatch)
        monkeypatch.setenv("SLURM_TOPO_LEN", "20")
        fleet.run("verify")
        reconciled(fleet, outputs(in_git), racks)
        assert found(fleet) == [("different", "BlockSizes")]
        monkeypatch.delenv("SLURM_TOPO_LEN")
        (tmp_path / "saved").write_text(slurm.run("scontrol", "show", "topoconf" if in_yaml else "topology").stdout)
        assert found(fleet, "--topology", tmp_path / "saved") == [("different", "BlockSizes")]


def test_sizes_that_slurm_drops_as_too_large_are_no_difference(fleet, tmp_path, monkeypatch):
    # For a release before 25.05 the file is not padded to a whole aggregate.
    reconciled(fleet, blocks(blockSizes=[4, 16, 64], version="24.11"), INTERLEAVED)
    with slurmctld(fleet, tmp_path / "slurm", "topology/block") as slurm:
        slurm.put_on_path(monkeypatch)
        assert "BlockSize=64" not in slurm.run("scontrol", "show", "topology").stdout
        fleet.run("verify")


def test_verify_names_topologies_that_slurm_has_not_loaded(fleet, tmp_path, monkeypatch, release):
    reconciled(fleet, {"slurm": {}}, INTERLEAVED)
    with slurmctld(fleet, tmp_path / "slurm", release=release) as slurm:
        slurm.put_on_path(monkeypatch)
        declared = {"near": {"clusterDefault": True}, "rest": {"plugin": "topology/flat"}}
        reconciled(fleet, {"slurm": {"topologies": declared}}, INTERLEAVED)
        assert found(fleet) == [("missing", "near"), ("missing", "rest")]
        if release != OLD:
            (tmp_path / "saved").write_text(slurm.run("scontrol", "show", "topoconf").stdout)
            assert "loaded no topology.yaml" in fleet.run("verify", "--topology", tmp_path / "saved", status=1).stderr


def test_init_declares_the_release_that_is_installed(fleet, tmp_path, monkeypatch, release):
    reconciled(fleet, {"slurm": {}}, INTERLEAVED)
    with slurmctld(fleet, tmp_path / "slurm", release=release) as slurm:
        slurm.put_on_path(monkeypatch)
        fleet.run("init", "site", "--source", "slurm")
        assert fleet.report("reconcile", "--cluster", "site")["placed"] == 8
        fleet.run("verify", "--cluster", "site", "--only", "slurm")
    assert fleet.run("query", "site", "spec.outputs.slurm.version").stdout == f"{release}\n"
