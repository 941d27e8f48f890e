import re

import pytest

from gitopsgen.declaration import parse_cluster
from gitopsgen.publish.input_files import InputFiles
from tests.discovery.sources import test_lldp
from tests.discovery.sources.known import WIRES
from tests.support.fabric import fat_tree
from tests.support.services import netbox, ufm
from tests.support.shared import shared

PLAN_KINDS = {"not-connected", "wrong-neighbor", "wrong-port", "unplanned"}


class Site:
    """A fabric, and as its plan what `cables` printed before anything broke."""

    def __init__(self, fleet):
        self.fleet, self.fabric = fleet, fat_tree(units=4, hosts=8, rails=4, spines=4)
        fleet.declare(health={"plan": "plan.csv"})
        fleet.put("dump.txt", self.fabric.dump())
        self.headings, *self.rows = fleet.run("cables", "demo").stdout.splitlines()

    def save(self):
        self.fleet.put("dump.txt", self.fabric.dump())
        self.fleet.put("plan.csv", "\r\n".join(["\ufeff" + self.headings, *self.rows]))

    def findings(self):
        self.save()
        return [found for found in self.fleet.report("health")["findings"] if found["kind"] != "old-scan"]

    def only(self, kind):
        findings = self.findings()
        assert [found["kind"] for found in findings] == [kind], findings
        return findings[0]

    def swap(self, one, here, other, there):
        """The cables on these two ports change places."""
        one, other = self.fabric.devices[one], self.fabric.devices[other]
        first, second = one.ports[here], other.ports[there]
        for device, port, (peer, number) in ((one, here, second), (other, there, first)):
            device.ports[port], peer.ports[number] = (peer, number), (device, port)

    def as_infiniband_sheet(self, switch_port=str):
        def port(kind, text):
            return switch_port(int(text)) if kind == "Switch" else int(text.removeprefix("mlx5_")) + 1

        cells = [row.split(",") for row in self.rows]
        self.headings = "Rack,U,Name,HCA/Port,Rack,U,Name,Port"
        self.rows = [f"R1,2,{row[0]},{port(*row[1:3])},R2,3,{row[3]},{port(*row[4:6])}" for row in cells]


@pytest.fixture
def site(fleet):
    return Site(fleet)


def assert_round_trip(fleet, discovery):
    fleet.declare(discovery=discovery, health={"plan": "plan.csv"})
    fleet.put("plan.csv", fleet.run("cables", "demo").stdout)
    fleet.run("validate")
    report = fleet.report("health", status=None)
    assert not [found for found in report["findings"] if found["kind"] in PLAN_KINDS]
    assert "plan.csv" not in str(report)


def test_cables_prints_each_cable_once_in_an_order_that_the_scan_does_not_change(site):
    assert site.rows[0] == "gpu-001,Host,mlx5_0,su-01-leaf-0,Switch,1,4xHDR,"
    assert len(site.rows) == 32 * 4 + 16 * 4
    site.fleet.put("dump.txt", site.fabric.dump(seed=3))
    assert site.fleet.run("cables", "demo").stdout.splitlines()[1:] == site.rows
    assert site.findings() == []


@pytest.mark.parametrize("name", ["gb200", "selene-storage", "plafrim-port-list", "hosts-on-spine"])
def test_a_real_fabric_is_its_own_plan(fleet, name):
    assert_round_trip(fleet, [{"source": "infiniband", "file": str(shared(f"samples/infiniband/{name}.txt"))}])


def test_junk_names_and_other_sources_make_the_round_trip(fleet):
    fabric = fat_tree()
    fabric.switch("su-01-leaf-0").description = "=cmd|' /C calc'!A0, x"
    fabric.switch("su-01-leaf-1").description = "Quantum Mellanox Technologies"
    fabric.adapter("localhost mlx5_0", "su-01-leaf-0")
    fabric.connect(fabric.adapter("old-1 mlx4_0", "su-02-leaf-0"), fabric.switch("su-02-leaf-1"))
    fleet.put("dump.txt", fabric.dump())
    assert_round_trip(fleet, [{"source": "infiniband", "file": "dump.txt"}])
    fleet.put("links.json", ufm.links(WIRES))
    assert_round_trip(fleet, [{"source": "ufm", "file": "links.json"}] * 2)
    test_lldp.declare(fleet, test_lldp.outputs())
    assert_round_trip(fleet, [{"source": "lldp", "file": "hosts/*.json", "switchFile": "switches/*.json"}])


def test_netbox_beside_a_scan_does_not_fill_in_a_dead_cable(fleet):
    fleet.put("links.json", ufm.links(WIRES[1:]))
    fleet.put("interfaces.json", netbox.interfaces(WIRES))
    record = {"source": "netbox", "file": "interfaces.json"}
    fleet.declare(discovery=[record])
    fleet.put("plan.csv", fleet.run("cables", "demo").stdout)
    fleet.declare(discovery=[{"source": "ufm", "file": "links.json"}, record], health={"plan": "plan.csv"})
    findings = fleet.report("health")["findings"]
    assert [(found["kind"], found["nodes"]) for found in findings] == [("not-connected", [WIRES[0][0]])]


def test_a_source_with_no_cables_has_none_to_print(fleet):
    fleet.put("topology.conf", "SwitchName=leaf Nodes=gpu-[1-2]\n")
    fleet.declare(discovery=[{"source": "slurm", "file": "topology.conf"}])
    assert "reports cables" in fleet.run("cables", "demo", status=1).stderr


def test_a_dead_cable_is_one_finding_with_both_ends(site):
    site.fabric.remove("gpu-002 mlx5_1")
    found = site.only("not-connected")
    assert found["message"] == "gpu-002 mlx5_1 is not connected; the plan has it on su-01-leaf-1 port 2"
    assert (found["id"], found["nodes"], found["switches"]) == (
        "not-connected/gpu-002/mlx5_1",
        ["gpu-002"],
        ["su-01-leaf-1"],
    )


def test_a_leaf_s_dead_uplinks_are_one_finding(site):
    for port in (9, 10):
        site.fabric.unplug(site.fabric.switch("su-02-leaf-1"), port)
    assert site.only("not-connected")["switches"] == ["su-02-leaf-1", "pod-1-spine-0", "pod-1-spine-1"]


@pytest.mark.parametrize(("switch", "hosts"), [("su-02-leaf-1", 8), ("pod-1-spine-2", 0)])
@pytest.mark.parametrize("has_types", [True, False])
def test_a_dead_switch_is_one_finding_that_names_it(site, switch, hosts, has_types):
    if not has_types:
        site.as_infiniband_sheet()
    site.fabric.remove(switch)
    found = site.only("missing-switch")
    assert (found["switches"], len(found["nodes"])) == ([switch], hosts)


def test_a_leaf_that_lost_its_hosts_is_one_finding(site):
    for port in range(1, 9):
        site.fabric.unplug(site.fabric.switch("su-02-leaf-1"), port)
    assert len(site.only("not-connected")["nodes"]) == 8


def test_hosts_that_are_off_together_are_one_finding(site):
    site.fabric.power_off("gpu-001", "gpu-002", "gpu-003")
    assert site.only("not-connected")["nodes"] == ["gpu-001", "gpu-002", "gpu-003"]


@pytest.mark.parametrize(
    ("ports", "kind", "nodes"),
    [
        (("su-01-leaf-0", 1, "su-01-leaf-0", 2), "wrong-port", ["gpu-001", "gpu-002"]),
        (("su-01-leaf-0", 1, "su-01-leaf-1", 1), "wrong-neighbor", ["gpu-001"]),
        (("su-01-leaf-0", 1, "su-02-leaf-0", 1), "wrong-neighbor", ["gpu-001", "gpu-009"]),
        (("su-01-leaf-0", 9, "su-01-leaf-0", 10), "wrong-port", []),
        (("pod-1-spine-0", 1, "pod-1-spine-1", 2), "wrong-neighbor", []),
    ],
)
def test_two_swapped_cables_are_one_finding(site, ports, kind, nodes):
    site.swap(*ports)
    found = site.only(kind)
    assert (found["nodes"], len(found["details"])) == (nodes, 2)
    assert "swapped" in found["message"]


@pytest.mark.parametrize(("leaf", "kind"), [("su-01-leaf-0", "wrong-port"), ("su-03-leaf-0", "wrong-neighbor")])
def test_a_moved_cable_says_where_it_is_and_where_it_belongs(site, leaf, kind):
    site.fabric.recable("gpu-001 mlx5_0", leaf)
    assert site.only(kind)["message"] == f"gpu-001 mlx5_0 leads to {leaf} port 13 instead of su-01-leaf-0 port 1"


def test_a_switch_with_another_name_is_one_finding(site):
    site.fabric.switch("su-01-leaf-0").description = "spare-7"
    assert "su-01-leaf-0 is not in the fabric, and spare-7 stands" in site.only("wrong-neighbor")["message"]


@pytest.mark.parametrize("lacks", ["gpu-001,Host,mlx5_2", "gpu-001,", "su-01-leaf-0,Switch,9,"])
def test_what_a_whole_plan_lacks_is_unplanned(site, lacks):
    site.rows = [row for row in site.rows if not row.startswith(lacks)]
    assert lacks.partition(",")[0] in site.only("unplanned")["message"]


@pytest.mark.parametrize("covered", ["su-01-", "gpu-00[1-4]", "Host", "mlx5_0|leaf-0", "su-0[123]-"])
def test_a_partial_plan_judges_only_what_it_covers(site, covered):
    site.rows = [row for row in site.rows if re.search(covered, row)]
    assert site.findings() == []
    site.fabric.remove("gpu-001 mlx5_0")
    site.only("not-connected")


def test_a_fault_outside_a_partial_plan_is_still_found_among_peers(site):
    site.rows = [row for row in site.rows if "su-01-" in row]
    site.fabric.remove("gpu-020 mlx5_0")
    site.only("missing-link")


def test_hosts_outside_the_inventory_and_other_spellings_are_as_planned(site):
    site.fleet.declare(health={"plan": "plan.csv"}, inventory={"source": "list", "nodes": "gpu-[001-024]"})
    guid = f"0x{site.fabric.switch('su-01-leaf-0').guid:016x}"
    site.rows = [row.replace("gpu-001", "GPU-001.example.com").replace("su-01-leaf-0", guid) for row in site.rows]
    assert site.findings() == []


def test_power_management_and_patch_panels_in_netbox_s_table_are_no_faults(site):
    site.headings = "side_a_device,side_a_type,side_a_name,side_b_device,side_b_type,side_b_name"
    site.rows = [re.sub("Host|Switch", "dcim.interface", row) for row in site.rows[1:]] + [
        "gpu-001,dcim.interface,mlx5_0,panel-1,dcim.frontport,1",
        "panel-1,dcim.rearport,1,panel-2,dcim.rearport,1",
        "panel-2,dcim.frontport,1,su-01-leaf-0,dcim.interface,1",
        "gpu-001,dcim.powerport,PSU1,pdu-1,dcim.poweroutlet,1",
        "gpu-001,dcim.interface,eno1,oob-1,dcim.interface,swp1",
        "su-01-leaf-0,dcim.interface,mgmt0,oob-1,dcim.interface,swp2",
    ]
    assert site.findings() == []
    site.fabric.remove("gpu-001 mlx5_0")
    ends = [found["message"].partition(" is not connected")[0] for found in site.findings()]
    assert ends == ["gpu-001 mlx5_0", "su-01-leaf-0 port 1"]


def test_a_cage_and_split_is_never_taken_for_a_port_number(site):
    site.as_infiniband_sheet(lambda port: f"{(port + 1) // 2}/{2 - port % 2}" if port < 9 else port + 10)
    site.swap("su-01-leaf-0", 1, "su-01-leaf-0", 2)
    site.save()
    assert not [found for found in site.findings() if "su-01-leaf-0 port" in found["message"]]
    assert "never converted" in site.fleet.run("health").output
    site.fabric.recable("gpu-003 mlx5_0", "su-03-leaf-0")
    assert site.only("wrong-neighbor")["nodes"] == ["gpu-003"]


def test_numbered_ports_of_hosts_that_skip_numbers_are_compared_only_with_a_map(site):
    site.as_infiniband_sheet()
    for device in site.fabric.devices.values():
        device.description = device.description.replace("mlx5_3", "mlx5_5").replace("mlx5_1", "mlx5_3")
    assert site.findings() == []
    assert "hcaPorts" in site.fleet.run("health").output
    site.fleet.declare(health={"plan": "plan.csv", "hcaPorts": ["mlx5_0", "mlx5_3", "mlx5_2", "mlx5_5"]})
    site.swap("su-01-leaf-0", 1, "su-01-leaf-1", 1)
    site.only("wrong-neighbor")


def test_an_incomplete_scan_proves_no_cable_missing(site):
    source = {"source": "infiniband", "file": "dump.txt", "acceptIncomplete": True}
    site.fleet.declare(discovery=[source], health={"plan": "plan.csv"})
    site.fabric.remove("su-02-leaf-1")
    site.save()
    site.fleet.put("dump.txt", "ibwarn: [1] query timed out\n" + site.fabric.dump())
    assert {found["kind"] for found in site.fleet.report("health", status=None)["findings"]} <= {"old-scan"}


def test_another_cluster_s_plan_is_not_taken_for_a_clean_bill(site):
    site.rows = ["cpu-1,Host,ib0,tor-1,Switch,1,,"]
    site.save()
    assert "none of its cables is in this fabric" in site.fleet.run("health", status=1).output


def test_a_broken_plan_fails_validate_and_health_but_not_reconcile(site):
    site.rows.append("gpu-099,Host,mlx5_0,su-01-leaf-0,Switch,1,,")
    site.save()
    site.fleet.run("reconcile")
    for command in ("validate", "health"):
        assert "clusters/demo/plan.csv:194: su-01-leaf-0 port 1" in site.fleet.run(command, status=1).output


def test_validate_opens_no_plan_outside_the_repository(site):
    site.fleet.declare(health={"plan": "../../../elsewhere.csv"})
    assert "not checked" in site.fleet.run("validate").output


def test_the_plan_is_one_of_the_cluster_s_input_files(site):
    site.fleet.declare(health={"plan": "../../plans/hall.csv"})
    cluster = parse_cluster((site.fleet.root / "clusters/demo/cluster.yaml").read_text(), "demo")
    assert InputFiles(cluster, site.fleet.root).among(["plans/hall.csv", "plans/other.csv"]) == {"plans/hall.csv"}
