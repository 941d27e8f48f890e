import pytest

from tests.health.site import port_to
from tests.support.dump_forms import link_info
from tests.support.fabric import fat_tree


def set_hosts(fabric, numbers, rate, rails=range(4)):
    for number in numbers:
        for rail in rails:
            fabric.set_rate(f"gpu-{number:03} mlx5_{rail}", rate)


@pytest.mark.parametrize("rate", ["1xSDR", "2xHDR", "4xEDR"])
@pytest.mark.parametrize("rails", [1, 4])
def test_a_slow_host_link_says_where_it_is_and_what_was_expected(site, rate, rails):
    fabric = fat_tree(rails=rails)
    fabric.set_rate("gpu-007 mlx5_0", rate)
    (fault,) = site.faults(fabric).values()
    assert (fault.id, fault.severity) == ("slow-link/su-02-leaf-0/3", "error")
    assert (fault.nodes, fault.switches) == (("gpu-007",), ("su-02-leaf-0",))
    assert fault.message == f"gpu-007 mlx5_0 to su-02-leaf-0 port 3 runs at {rate}; links like it run at 4xHDR"


def test_a_slow_uplink_lists_both_ends(site):
    fabric = fat_tree()
    fabric.set_rate("su-02-leaf-1", "1xSDR", port_to(fabric, "su-02-leaf-1", "pod-1-spine-1"))
    (fault,) = site.faults(fabric).values()
    assert (fault.id, set(fault.switches)) == ("slow-link/su-02-leaf-1/6", {"su-02-leaf-1", "pod-1-spine-1"})


def test_a_host_with_every_link_slow_is_one_fault(site):
    fabric = fat_tree()
    set_hosts(fabric, [7], "4xEDR")
    assert [(name, len(fault.details)) for name, fault in site.faults(fabric).items()] == [("slow-link/gpu-007", 4)]


def test_a_leaf_with_every_host_slow_is_one_fault(site):
    fabric = fat_tree()
    set_hosts(fabric, range(5, 9), "2xHDR", rails=[1])
    assert {name: len(fault.nodes) for name, fault in site.faults(fabric).items()} == {
        "slow-link/su-02-leaf-1/hosts": 4
    }


def test_a_leaf_with_every_uplink_slow_is_one_fault(site):
    fabric = fat_tree(spines=4)
    fabric.set_rate("su-02-leaf-1", "4xEDR", 5, 6, 7, 8)
    assert list(site.faults(fabric)) == ["slow-link/su-02-leaf-1/uplinks"]


@pytest.mark.parametrize("older", [range(1, 13), range(1, 37), range(1, 5), range(1, 49, 4)])
def test_hosts_of_an_older_generation_are_no_fault_even_with_like_names(site, older):
    fabric = fat_tree(hosts=12)
    set_hosts(fabric, older, "4xEDR")
    assert not site.faults(fabric)


def test_a_slow_link_is_found_in_each_generation(site):
    fabric = fat_tree()
    set_hosts(fabric, range(1, 13), "4xEDR")
    fabric.set_rate("gpu-001 mlx5_0", "4xFDR")
    fabric.set_rate("gpu-016 mlx5_0", "4xEDR")
    assert [fault.nodes for fault in site.faults(fabric).values()] == [("gpu-001",), ("gpu-016",)]


@pytest.mark.parametrize("switches", [["pod-1-spine-0"], [f"su-02-leaf-{rail}" for rail in range(4)]])
def test_switches_of_an_older_generation_are_no_fault(site, switches):
    fabric = fat_tree(spines=4)
    for switch in switches:
        fabric.set_rate(switch, "4xEDR")
    assert not site.faults(fabric)


def test_an_adapter_that_is_slower_on_every_host_is_no_fault(site):
    fabric = fat_tree()
    set_hosts(fabric, range(1, 17), "4xEDR", rails=[3])
    assert not site.faults(fabric)


def test_one_lane_is_no_fault_where_all_have_one(site):
    assert not site.faults(fat_tree().dump().replace("4xHDR", "1xXDR"))


def with_lines_changed(fabric, word, old, new):
    return "".join(
        line.replace(old, new) if word in line else line for line in link_info(fabric, lines=True).splitlines(True)
    )


def test_a_host_with_no_peers_is_judged_by_what_its_link_could_be(site):
    fabric = fat_tree()
    fabric.adapter("login1 mlx5_0", "su-01-leaf-0")
    text = with_lines_changed(fabric, "login1", "53.125 Gbps", "25.78125 Gbps")
    assert not site.faults(text)
    text = "".join(
        line.replace("( )", "( Could be 53.125 Gbps)") if "login1" in line else line for line in text.splitlines(True)
    )
    (fault,) = site.faults(text).values()
    assert fault.message.endswith("runs at 4xEDR; it could run at 4xHDR")


def test_a_link_that_is_up_but_not_active_is_as_good_as_missing(site):
    (fault,) = site.faults(with_lines_changed(fat_tree(), "gpu-007 mlx5_1", "Active", "Initialize")).values()
    assert (fault.kind, fault.nodes) == ("missing-link", ("gpu-007",))
    assert "Initialize" in fault.message


def test_a_fabric_with_no_subnet_manager_is_one_fault(site):
    (fault,) = site.faults(with_lines_changed(fat_tree(), "", "Active", "Initialize")).values()
    assert "subnet manager" in fault.message


def test_the_second_port_of_every_adapter_may_serve_a_slower_network(site):
    fabric = fat_tree(rails=1)
    for host in fabric.truth:
        fabric.connect(fabric.devices[f"{host} mlx5_0"], fabric.switch("storage-1"))
    fabric.set_rate("storage-1", "4xFDR")
    assert not site.faults(fabric)


def test_one_slow_link_of_an_older_host_is_judged_by_its_own_generation(site):
    fabric = fat_tree(hosts=8)
    for name in [name for name in fabric.devices if "gpu-001" < name < "gpu-009"]:
        fabric.set_rate(name, "4xEDR")
    fabric.set_rate("gpu-002 mlx5_1", "2xEDR")
    (fault,) = site.faults(fabric).values()
    assert fault.message == "gpu-002 mlx5_1 to su-01-leaf-1 port 2 runs at 2xEDR; links like it run at 4xEDR"


@pytest.mark.parametrize(("rails", "leaves"), [(1, ["su-02-leaf-0"]), (4, ["su-01-leaf-1", "su-02-leaf-1"])])
def test_whole_leaves_on_one_lane_are_no_older_generation(site, rails, leaves):
    fabric = fat_tree(rails=rails, units=5)
    for leaf in leaves:
        fabric.set_rate(leaf, "1xSDR")
    assert list(site.faults(fabric)) == [f"slow-link/{leaf}/hosts" for leaf in leaves]
