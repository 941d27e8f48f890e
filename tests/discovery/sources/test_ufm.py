import pytest

from tests.discovery.sources.known import PATHS, WIRES, without
from tests.support.services.ufm import UfmWithPasswordAndNoPages, guid, links, systems


def test_sharp_and_adapters_with_no_name_are_no_hosts(fleet, saved):
    rows = links([*WIRES, *((f"x{n}", "a", "leaf-1", f"4{n}", 1) for n in range(3))])
    junk = ["Mellanox Technologies Aggregation Node", "localhost mlx5_0", "MT4123 ConnectX6 Mellanox Technologies"]
    for row, description in zip(rows[-3:], junk, strict=True):
        row["destination_port_node_description"] = description
    saved("ufm", {"links.json": rows})
    output = fleet.run("reconcile").output
    assert fleet.paths() == PATHS
    assert "1 adapter with a factory description" in output


def test_adapters_that_share_a_system_guid_each_have_a_vote(fleet, saved):
    moved = [("gpu-1", f"mlx5_{n}", "leaf-2", f"4{n}", 1) for n in (1, 2)]
    saved("ufm", {"links.json": {"data": links(WIRES + moved)}})
    fleet.run("reconcile")
    assert fleet.paths()["gpu-1"] == fleet.paths()["gpu-3"]


def test_a_switch_with_a_factory_name_is_called_by_its_guid(fleet, saved):
    known = systems(WIRES)
    next(row for row in known if row["system_name"] == "leaf-1")["system_name"] = "Quantum Mellanox Technologies"
    saved("ufm", {"systems.json": known, "links.json": links(WIRES)})
    fleet.run("reconcile")
    assert fleet.paths()["gpu-1"][0] == f"S-{guid('leaf-1')}"


def test_switches_can_be_left_out(fleet, saved):
    saved("ufm", {"links.json": links(WIRES)}, excludeSwitches="leaf-4")
    fleet.run("reconcile")
    assert fleet.paths() == without("gpu-7", "gpu-8")


def test_links_without_descriptions_ask_for_the_systems(fleet, saved):
    saved("ufm", {"links.json": UfmWithPasswordAndNoPages().saved()[1]["links.json"]})
    assert "/resources/systems" in fleet.run("reconcile", status=1).stderr


@pytest.mark.parametrize("with_systems", [False, True])
@pytest.mark.parametrize("label", ["sw{}p1", "swA{}p2s1", "sw{}p1pl3"])
def test_xdr_port_labels_give_the_same_tree(fleet, saved, label, with_systems):
    rows = links([*WIRES, ("ufm", "a", "leaf-1", "145", 1)])
    for number, row in enumerate(rows, 1):
        for key in ("source_port_node_description", "destination_port_node_description"):
            switch, colon, _ = row[key].partition(":")
            row[key] = f"{switch}:{label.format(number)}" if colon else f"{switch.split()[0]}:ibB0p1s3"
    # A label of no known form is still on a switch, as that system's other ports show.
    rows[-1] |= {"source_port_node_description": "leaf-1:FNM1", "destination_port_node_description": "localhost:ib0"}
    files = {"links.json": rows} | ({"systems.json": systems(WIRES)} if with_systems else {})
    saved("ufm", files, adapters="ibB*")
    assert 'with the host name "localhost"' in " ".join(fleet.run("reconcile").output.split())
    assert fleet.paths() == PATHS
