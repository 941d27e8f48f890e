import sys

import pytest

from gitopsgen.formats import slurm_topology
from tests.support.dump_forms import port_list
from tests.support.fabric import Fabric, fat_tree, partition
from tests.support.shared import shared

FACTORY = "MT4129 ConnectX7   Mellanox Technologies"


def source(**options):
    return {"source": "infiniband", **options}


def sample(name):
    return shared(f"samples/infiniband/{name}").read_bytes()


def findings(report, kind):
    return [finding for finding in report["findings"] if finding["kind"] == kind]


def unnamed_pair():
    fabric = Fabric()
    for key in ("a", "b"):
        fabric.adapter(FACTORY, "leaf", key=key)
    return fabric.dump()


def test_a_dump_saved_on_windows_gives_the_true_tree(fleet):
    fabric = fat_tree(units=2, hosts=2, rails=2)
    fleet.declare()
    fleet.put("dump.txt", ("\ufeff" + fabric.dump()).replace("\n", "\r\n"))
    fleet.run("reconcile")
    assert partition(fleet.paths()) == partition(fabric.truth)
    fleet.put("dump.txt", port_list(fabric))
    fleet.run("plan", "--exit-code")


@pytest.mark.parametrize("share", [0, 0.01, 0.3, 0.6, 0.98])
def test_a_cut_dump_fails_and_writes_nothing(fleet, share):
    dump = fat_tree(units=2, hosts=2, rails=1).dump()
    fleet.declare()
    fleet.put("dump.txt", dump)
    fleet.run("reconcile")
    before = fleet.state()
    fleet.put("dump.txt", dump[: int(len(dump) * share)])
    assert "clusters/demo/dump.txt:" in fleet.run("reconcile", status=1).stderr
    assert fleet.state() == before


def test_a_timed_out_scan_is_used_only_where_the_declaration_accepts_it(fleet):
    fleet.put("dump.txt", sample("timed-out-scan.txt"))
    fleet.declare()
    assert "dump.txt:1: the scan is incomplete" in fleet.run("reconcile", status=1).stderr
    assert fleet.commits() == 0
    fleet.declare(discovery=[source(file="dump.txt", acceptIncomplete=True)])
    assert findings(fleet.report("reconcile"), "incomplete")
    assert "r-ufm216" in fleet.paths()


def test_names_from_ibnetdiscovers_own_map_beat_the_adapters_records(fleet):
    dump = unnamed_pair().replace(f'"{FACTORY}" lid', '"n1 HCA-1" lid', 1).replace(f'"{FACTORY}" lid', '"n2" lid', 1)
    fleet.declare()
    fleet.put("dump.txt", dump)
    fleet.run("reconcile")
    assert set(fleet.paths()) == {"n1", "n2"}


@pytest.mark.parametrize(
    "text",
    [
        '# row 4\n0x0a00000000000010 "n1 HCA-1"\n0xA00000000000030\t"n2"  # spare\n',
        "H-0a00000000000010 n1\nH-0a00000000000030\tn2\tmlx5_0\n",
        "0a00:0000:0000:0011 n1\n0a00000000000031 n2",
        '\ufeffNode GUID,Host\r\n"0x0a00000000000010","n1"\r\n0x0a00000000000030,n2,\r\n,,\r\n',
        "guid;name\n0x0a00000000000010;n1\n0x0a00000000000030;n2\n",
    ],
    ids=["node-name-map", "ids", "port guids", "spreadsheet", "semicolons"],
)
def test_a_name_map_names_the_hosts(fleet, text):
    fleet.declare(discovery=[source(file="dump.txt", nameMap="map")])
    fleet.put("dump.txt", unnamed_pair())
    fleet.put("map", text)
    fleet.run("reconcile")
    assert set(fleet.paths()) == {"n1", "n2"}


def test_a_name_maps_faults_come_at_once_with_their_lines(fleet):
    fleet.declare(discovery=[source(file="dump.txt", nameMap="map")])
    fleet.put("dump.txt", unnamed_pair())
    fleet.put("map", "0x10 n1\nc01 0x0a00000000000030\n0x10 n2\n0x20\n")
    said = fleet.run("reconcile", status=1).stderr
    assert all(part in said for part in ("map:2: expected", "map:3: this GUID is already named n1", "map:4: expected"))


def test_x5_needs_its_map_and_then_has_the_sites_own_leaves(fleet):
    fleet.put("dump.txt", sample("x5.txt"))
    fleet.put("map", sample("x5.map"))
    fleet.declare()
    assert "name map" in fleet.run("reconcile", status=1).stderr
    fleet.declare(discovery=[source(file="dump.txt", nameMap="map")])
    fleet.run("reconcile")
    (site,) = slurm_topology.parse(shared("samples/slurm/x5-with-cycles.conf").read_text(), "x5")
    leaves = {frozenset(node for node in unit.nodes if not node.startswith("H-")) for unit in site.units if unit.nodes}
    assert (len(fleet.paths()), partition(fleet.paths())[0]) == (86, leaves)


@pytest.mark.parametrize("other_guids", [0x0A00 << 48, 0x0B00 << 48], ids=["vantage points", "planes"])
def test_several_dumps_make_one_tree_and_say_which_saw_a_node(fleet, other_guids):
    one, other = fat_tree(units=3, hosts=3, rails=1), fat_tree(units=3, hosts=3, rails=1, first_guid=other_guids)
    one.power_off("gpu-001")
    other.power_off("gpu-009")
    fleet.declare(discovery=[source(file=["a.txt", "b.txt"])])
    fleet.put("a.txt", one.dump())
    fleet.put("b.txt", other.dump(seed=1))
    seen = findings(fleet.report("reconcile"), "partly-seen")
    assert partition(fleet.paths()) == partition(one.truth)
    assert [(finding["message"], finding["nodes"]) for finding in seen] == [
        ("seen only in clusters/demo/a.txt", ["gpu-009"]),
        ("seen only in clusters/demo/b.txt", ["gpu-001"]),
    ]


def test_a_storage_scan_appended_to_the_file_is_left_out_and_reported(fleet):
    compute, storage = fat_tree(units=2, hosts=3, rails=1), Fabric(0x0B00 << 48)
    for host in compute.truth:
        storage.adapter(f"{host} mlx5_9", "storage")
    fleet.declare()
    fleet.put("dump.txt", compute.dump() + storage.dump())
    (finding,) = findings(fleet.report("reconcile"), "other-fabric")
    assert "dump.txt (scan 2)" in finding["message"]
    assert partition(fleet.paths()) == partition(compute.truth)


def test_selenes_storage_dump_after_its_compute_dump_changes_nothing(fleet):
    inventory = {"source": "list", "nodes": "luna-[0001-0560]"}
    fleet.put("compute", sample("selene-compute.txt"))
    fleet.put("storage", sample("selene-storage.txt"))
    fleet.declare(inventory=inventory, discovery=[source(file="compute")])
    fleet.run("reconcile")
    assert [len(tier) for tier in partition(fleet.paths())] == [25, 4, 1]
    for discovery in ([source(file=["compute", "storage"])], [source(file="compute"), source(file="storage")]):
        fleet.declare(inventory=inventory, discovery=discovery)
        fleet.run("plan", "--exit-code")


def test_a_command_runs_in_the_clusters_folder_with_no_shell(fleet):
    fabric = fat_tree(units=2, hosts=2, rails=1)
    fleet.put("a $dump; *.txt", fabric.dump())
    fleet.declare(discovery=[source(command=["cat", "a $dump; *.txt"])])
    fleet.run("reconcile")
    assert partition(fleet.paths()) == partition(fabric.truth)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"command": "cat dump.txt"}, "list of arguments"),
        ({"command": ["./absent"]}, 'cannot run "./absent"'),
        ({"command": ["true"]}, "it is empty"),
        ({"command": ["sh", "-c", "cat dump.txt; echo no port >&2; exit 3"]}, "status 3: no port"),
        ({"command": ["sh", "-c", "echo no port; exit 3"]}, "status 3: no port"),
        ({"command": ["sh", "-c", "cat dump.txt; echo bad status 110 >&2"]}, "the scan is incomplete"),
        ({"command": ["sh", "-c", "cat dump.txt; sleep 60"], "timeoutSeconds": 0.1}, "timed out after 0.1 s"),
        ({"command": [sys.executable, "-c", "import os; os.ftruncate(1, 2**30)"]}, "larger than the limit"),
    ],
)
def test_a_command_that_goes_wrong_says_why_and_writes_nothing(fleet, options, cause):
    fleet.put("dump.txt", fat_tree(units=1, hosts=1, rails=1).dump())
    fleet.declare(discovery=[source(**options)])
    assert cause in fleet.run("reconcile", status=1).stderr
    assert fleet.state() == ("", {})


@pytest.mark.parametrize("dead", [None, ("gpu-6", 3)])
def test_scans_of_a_rail_only_fabric_report_only_a_host_that_its_own_units_scan_lacks(fleet, dead):
    units, dumps = [[f"gpu-{number}" for number in numbers] for numbers in (range(1, 5), range(5, 9))], []
    for unit, hosts in enumerate(units):
        for rail in range(8):
            fabric = Fabric((0x0A00 + len(dumps)) << 48)
            for host in hosts:
                if (host, rail) != dead:
                    fabric.adapter(f"{host} mlx5_{rail}", f"su{unit}-rail{rail}")
            dumps.append(fabric.dump())
    fleet.declare()
    fleet.put("dump.txt", "".join(dumps))
    seen = findings(fleet.report("reconcile"), "partly-seen")
    assert [finding["nodes"] for finding in seen] == ([["gpu-6"]] if dead else [])
    assert partition(fleet.paths())[0] == {*map(frozenset, units)}
