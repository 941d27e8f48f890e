import pytest

from gitopsgen.formats.names import is_group_name
from tests.settle.site import places, reconcile
from tests.support.fabric import add_unit, fat_tree

LARGE = ["--allow-large-change"]


def test_valid_names_are_used_unchanged(fleet):
    site = {"a1": "Leaf_A.1/nn-0fA3@Rack-1", "b1": "leaf_a.1/nn-0fA3@0123", "c1": f"{'x' * 63}/nn-0fA3"}
    reconcile(fleet, site)
    assert places(fleet) == site


@pytest.mark.parametrize("stem", ["ocid1.hpcisland." + "a" * 70, "s" + "1" * 19, "leaf #"])
def test_names_that_would_be_refused_become_valid_and_stay_apart(fleet, stem):
    reconcile(fleet, {"a1": f"{stem}1@{stem}1", "b1": f"{stem}2@{stem}2"})
    topology = fleet.topology()
    assert (len(topology.groups), len(topology.domains)) == (2, 2)
    assert all(is_group_name(group.name) for group in topology.every_group)


def test_no_group_takes_a_hosts_name_or_that_of_the_switch_for_unplaced_nodes(fleet):
    reconcile(fleet, {"a1": "A1@b1", "b1": "no-topology"}, inventory={"nodes": "a1,b1,c1"})
    assert fleet.topology().places["a1"] == (("A1-t0",), "b1-domain", None)
    assert fleet.paths()["b1"][0].startswith("no-topology-")
    assert "SwitchName=no-topology Nodes=c1\n" in fleet.rendered("slurm/topology.conf")


def test_a_new_host_with_a_groups_name_asks_for_a_rename(fleet):
    reconcile(fleet, {"a1": "leaf"})
    assert "rename: NEW-NAME" in str(reconcile(fleet, {"a1,leaf": "leaf"}, status=1))
    reconcile(fleet, {"a1,leaf": "leaf"}, overrides=[{"group": "leaf", "rename": "rack", "reason": "a host"}])
    assert places(fleet) == {"a1,leaf": "rack"}


def test_a_valid_name_goes_before_one_adapted_into_it(fleet):
    for _ in range(2):
        reconcile(fleet, {"a1": "x y", "b1": "x-y"}, inventory={"elastic": True})
        assert places(fleet) == {"a1": "x-y-t0", "b1": "x-y"}


def test_namesakes_are_told_apart_by_their_parents(fleet):
    reconcile(fleet, {"a1": "@r1/p0", "b1": "@r2/p0"}, outputs={"nfd": {}})
    assert places(fleet) == {"a1": "@r1/r1-p0", "b1": "@r2/r2-p0"}


def test_a_namesake_elsewhere_does_not_take_over_a_held_group(fleet):
    reconcile(fleet, {"a[1-2]": "leaf/pod1@r1/p0", "c[1-4]": "other/pod1"})
    report = reconcile(fleet, {"b[1-2]": "leaf/pod2@r2/p0", "c[1-4]": "other/pod1"})
    assert report["nodes"]["moved"] == []
    assert places(fleet)["b[1-2]"] == "leaf-t0/pod2@r2/p0-sub"


def test_new_hosts_join_a_held_group_in_the_same_place(fleet):
    reconcile(fleet, {"a1": "leaf/pod@r1/p0", "c[1-4]": "other/pod"})
    reconcile(fleet, {"a2": "leaf/pod@r1/p0", "c[1-4]": "other/pod"})
    assert places(fleet)["a[1-2]"] == "leaf/pod@r1/p0"


def test_a_stray_between_two_dark_racks_moves_alone(fleet):
    rest = {"c[1-9]": "l3/p1"}
    reconcile(fleet, {"a[1-4]": "l1/p1", "b[1-4]": "l2/p2"} | rest)
    assert reconcile(fleet, {"a1": "l2/p2"} | rest)["nodes"]["moved"] == ["a1"]
    assert fleet.paths()["a1"] == ("l2", "p2")


def test_a_name_stays_with_most_of_its_members(fleet):
    reconcile(fleet, {"a[1-5]": "l1/p@clique-1"})
    reconcile(fleet, {"a[1-3]": "x/q@clique-9", "a[4-5]": "y/q@clique-9"})
    assert places(fleet) == {"a[1-3]": "l1/p@clique-1", "a[4-5]": "y/p@clique-1"}


def test_short_paths_are_padded_to_one_depth(fleet):
    reconcile(fleet, {"a1": "l1/p/core", "b1": "l2/core", "c1": "core", "d1": "island", "e1": "@rack"})
    assert places(fleet) == {
        "a1": "l1/p/core",
        "b1": "l2/l2-t1/core",
        "c1": "core-t0/core-t1/core",
        "d1": "island/island-t1/island-t2",
        "e1": "@rack",
    }


def test_a_tier_put_in_between_leaves_the_other_names_with_their_switches(fleet):
    reconcile(fleet, {"a1": "l1/core", "b1": "l2/core"})
    site = {"a1": "l1/p1/core", "b1": "l2/p2/core"}
    reconcile(fleet, site, flags=LARGE)
    assert places(fleet) == site


def test_replacing_every_switch_changes_no_byte(fleet):
    fleet.declare()
    states = []
    for first_guid in (0x0A << 56, 0x0B << 56):
        fabric = fat_tree(pods=2, units=2, hosts=2, rails=2, first_guid=first_guid)
        for device in fabric.devices.values():
            if device.kind == "S":
                device.description = "Quantum-2 Mellanox Technologies"
        fleet.put("dump.txt", fabric.dump(seed=first_guid))
        fleet.run("reconcile")
        states.append(fleet.state())
    assert fleet.topology().tier_sizes == (4, 2, 1)
    assert states[0] == states[1]


def test_a_new_rack_changes_no_existing_name_or_manifest_line(fleet):
    fabric = fat_tree(units=2, hosts=2)
    fleet.declare(outputs={"nfd": {}, "nodeLabels": {}})
    fleet.put("dump.txt", fabric.dump())
    fleet.run("reconcile")
    before = fleet.paths()
    add_unit(fabric, 0, 1, ["gpu-000", "a-001"])
    fleet.put("dump.txt", fabric.dump())
    assert fleet.report("reconcile")["nodes"]["added"] == ["a-001", "gpu-000"]
    assert before.items() < fleet.paths().items()
    counts = fleet.git("diff", "--numstat", "HEAD~", "--", "clusters/demo/rendered/manifests").splitlines()
    assert {line.split()[1] for line in counts} == {"0"}


def test_a_host_recabled_to_another_rack_is_one_move(fleet):
    fabric = fat_tree()
    fleet.declare()
    fleet.put("dump.txt", fabric.dump())
    fleet.run("reconcile")
    before = fleet.paths()
    for rail in range(4):
        fabric.recable(f"gpu-001 mlx5_{rail}", f"su-02-leaf-{rail}")
    fleet.put("dump.txt", fabric.dump())
    assert fleet.report("reconcile")["summary"] == "1 node moved"
    assert fleet.paths() == before | {"gpu-001": before["gpu-005"]}
