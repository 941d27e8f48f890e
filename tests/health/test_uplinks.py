import pytest

from tests.health.site import cut
from tests.support.fabric import add_unit, fat_tree


@pytest.mark.parametrize(("lost", "severity"), [(1, "warning"), (2, "error"), (6, "error")])
@pytest.mark.parametrize(("units", "rails"), [(1, 4), (4, 1), (4, 4)])
def test_missing_uplinks_are_an_error_from_a_quarter(site, units, rails, lost, severity):
    fabric = fat_tree(units=units, rails=rails, spines=8)
    cut(fabric, "su-01-leaf-0", *(f"pod-1-spine-{spine}" for spine in range(lost)))
    (fault,) = site.faults(fabric).values()
    assert (fault.kind, fault.severity, fault.switches) == ("missing-uplink", severity, ("su-01-leaf-0",))
    assert f"has {8 - lost} of the 8 uplinks" in fault.message


def test_a_missing_uplink_names_the_spine_and_the_ports_that_are_left(site):
    fabric = fat_tree(spines=8)
    cut(fabric, "su-02-leaf-1", "pod-1-spine-2")
    fault = site.faults(fabric)["missing-uplink/su-02-leaf-1"]
    assert fault.message.endswith("it lacks 1 to pod-1-spine-2")
    assert fault.details == ("Its uplinks are in ports 5-6,8-12.",)


def test_a_spine_is_judged_by_its_links_to_the_cores(site):
    fabric = fat_tree(pods=2, spines=4, cores=8)
    cut(fabric, "pod-2-spine-1", "core-3")
    assert list(site.faults(fabric)) == ["missing-uplink/pod-2-spine-1"]


@pytest.mark.parametrize(
    ("shape", "dead"),
    [
        ({"spines": 4}, "pod-1-spine-2"),
        ({"spines": 4, "units": 1}, "pod-1-spine-1"),
        ({"spines": 4, "pods": 3}, "pod-2-spine-3"),
        ({"spines": 2, "rail_spines": True}, "pod-1-spine-0"),
        ({"spines": 4, "pods": 2, "cores": 4}, "core-1"),
    ],
)
def test_a_dead_spine_or_core_is_one_fault(site, shape, dead):
    fabric = fat_tree(**shape)
    fabric.remove(dead)
    assert [fault.kind for fault in site.faults(fabric).values()] == ["missing-switch"]


@pytest.mark.parametrize("spines", [2, 3, 6])
def test_pods_may_differ_in_their_spines_and_units(site, spines):
    fabric = fat_tree(pods=2, spines=4)
    for unit in (20, 21):
        add_unit(fabric, unit, 3, [f"gpu-{unit}{host}" for host in range(4)], spines=spines)
    for spine in range(spines):
        fabric.link(f"pod-3-spine-{spine}", "core-0")
    assert not site.faults(fabric)


@pytest.mark.parametrize("rails", [1, 4])
def test_a_part_filled_unit_may_have_fewer_uplinks(site, rails):
    fabric = fat_tree(hosts=8, spines=8, rails=rails)
    add_unit(fabric, 5, 1, [f"gpu-10{host}" for host in range(4)], rails, spines=4)
    assert not site.faults(fabric)


def test_a_storage_or_management_leaf_may_have_fewer_uplinks(site):
    fabric = fat_tree(spines=8)
    for number in range(4):
        fabric.adapter(f"oss{number} mlx5_0", "su-09-leaf-0")
    fabric.link("su-09-leaf-0", "pod-1-spine-0")
    assert not site.faults(fabric)


def test_an_uplink_to_another_pod_lists_both_ends_and_is_not_missing(site):
    fabric = fat_tree(pods=2, spines=4)
    cut(fabric, "su-01-leaf-0", "pod-1-spine-0")
    fabric.link("su-01-leaf-0", "pod-2-spine-0")
    (fault,) = site.faults(fabric).values()
    assert (fault.kind, fault.severity, fault.switches) == ("uplink", "warning", ("su-01-leaf-0", "pod-2-spine-0"))


@pytest.mark.parametrize("hosts", [["oss1", "oss2", "oss3"], [f"gpu-{number:03}" for number in range(1, 33)]])
def test_a_storage_leaf_that_reaches_one_spine_of_each_pod_is_no_fault(site, hosts):
    fabric = fat_tree(pods=2, spines=4)
    for host in hosts:
        fabric.adapter(f"{host} mlx5_9", "storage-1")
    for pod in (1, 2):
        fabric.link("storage-1", f"pod-{pod}-spine-0")
    assert not site.faults(fabric)


def test_a_spine_that_half_of_its_leaves_have_lost_is_one_fault(site):
    fabric = fat_tree(spines=4)
    leaves = [f"su-0{unit}-leaf-{rail}" for unit in (1, 2) for rail in range(4)]
    cut(fabric, "pod-1-spine-1", *leaves)
    (fault,) = site.faults(fabric).values()
    assert (fault.kind, fault.switches) == ("missing-switch", ("pod-1-spine-1", *leaves))
    assert "has lost links to 8 of the 16 switches below it" in fault.message


def test_a_leaf_of_one_link_hosts_among_rail_units_may_have_half_the_uplinks(site):
    fabric = fat_tree(spines=8)
    add_unit(fabric, 5, 1, [f"gpu-10{host}" for host in range(8)], rails=1, spines=4)
    assert not site.faults(fabric)
