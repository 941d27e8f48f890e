import pytest

from tests.health.site import swap
from tests.support.dump_forms import link_info
from tests.support.fabric import add_unit, fat_tree

FACTORY = "MT4129 ConnectX7 Mellanox Technologies"


def test_a_dead_cable_is_named_by_host_adapter_leaf_and_port(site):
    fabric = fat_tree()
    fabric.remove("gpu-007 mlx5_2")
    (fault,) = site.faults(link_info(fabric)).values()
    assert (fault.id, fault.kind, fault.severity) == ("missing-link/gpu-007", "missing-link", "error")
    assert (fault.nodes, fault.switches) == (("gpu-007",), ("su-02-leaf-2",))
    assert fault.message == "gpu-007 has 3 of the 4 links that hosts like it have; it lacks mlx5_2 to su-02-leaf-2"
    assert fault.details[0] == "On its other leaves it has port 3."
    assert fault.details[1].startswith("su-02-leaf-2 port 3 is ")


def test_a_host_on_one_of_four_rails_is_one_fault(site):
    fabric = fat_tree()
    for rail in (1, 2, 3):
        fabric.remove(f"gpu-007 mlx5_{rail}")
    (fault,) = site.faults(fabric).values()
    assert (fault.id, fault.switches) == ("missing-link/gpu-007/3", ("su-02-leaf-1", "su-02-leaf-2", "su-02-leaf-3"))


def test_a_leaf_that_keeps_one_host_is_not_called_missing(site):
    fabric = fat_tree()
    for host in (5, 6, 7):
        fabric.remove(f"gpu-00{host} mlx5_2")
    assert list(site.faults(fabric)) == [f"missing-link/gpu-00{host}" for host in (5, 6, 7)]


@pytest.mark.parametrize(("units", "rails"), [(2, 2), (2, 4), (4, 2), (4, 8)])
@pytest.mark.parametrize("rail", [0, 1])
def test_a_dead_leaf_is_one_fault_that_lists_its_hosts(site, units, rails, rail):
    fabric = fat_tree(units=units, rails=rails)
    fabric.remove(f"su-02-leaf-{rail}")
    (fault,) = site.faults(fabric).values()
    assert (fault.kind, fault.severity) == ("missing-switch", "error")
    assert (fault.nodes, fault.switches) == (("gpu-005", "gpu-006", "gpu-007", "gpu-008"), (f"su-02-leaf-{rail}",))


def test_a_dead_cable_beside_a_dead_leaf_is_a_fault_of_its_own(site):
    fabric = fat_tree()
    fabric.remove("su-02-leaf-1")
    fabric.remove("gpu-007 mlx5_3")
    assert list(site.faults(fabric)) == ["missing-switch/su-02-leaf-1", "missing-link/gpu-007"]


@pytest.mark.parametrize(
    ("leaves", "ids"),
    [
        (["su-02-leaf-1", "su-02-leaf-2"], ["missing-switch/su-02-leaf-1/2"]),
        (["su-02-leaf-1", "su-03-leaf-1"], ["missing-switch/su-02-leaf-1", "missing-switch/su-03-leaf-1"]),
    ],
)
def test_leaves_that_die_together_are_told_from_a_design_by_the_gaps_on_the_spines(site, leaves, ids):
    fabric = fat_tree()
    for leaf in leaves:
        fabric.remove(leaf)
    assert list(site.faults(fabric)) == ids


def test_a_leaf_that_lost_every_host_is_not_said_to_be_gone(site):
    fabric = fat_tree()
    for host in range(5, 9):
        fabric.remove(f"gpu-00{host} mlx5_2")
    (fault,) = site.faults(fabric).values()
    assert fault.message.startswith("su-02-leaf-2 is in the scan, but has lost every host")


def test_the_lock_tells_of_a_leaf_that_took_its_hosts_along(site):
    fabric = fat_tree(rails=1)
    site.approve(fabric)
    fabric.remove("su-02-leaf-0")
    (fault,) = site.faults(fabric).values()
    assert (fault.id, fault.nodes) == ("missing-switch/su-02-leaf-0", ("gpu-005", "gpu-006", "gpu-007", "gpu-008"))
    assert not site.faults(fabric, nodes=["gpu-[001-004,009-016]"])


@pytest.mark.parametrize("rails", [1, 4])
@pytest.mark.parametrize("hosts", [[7], [5, 6, 7], [5, 6, 7, 8]])
def test_hosts_that_are_off_are_no_fault(site, rails, hosts):
    fabric = fat_tree(rails=rails)
    site.approve(fabric)
    fabric.power_off(*(f"gpu-00{host}" for host in hosts))
    assert not site.faults(fabric)


def test_managers_and_login_nodes_with_one_link_are_no_fault(site):
    fabric = fat_tree(pods=2)
    for host, switch in {"ufm01": "core-0", "ufm02": "pod-1-spine-0", "login1": "su-01-leaf-0"}.items():
        fabric.adapter(f"{host} mlx5_0", switch)
    fabric.adapter("login2 mlx5_0", "su-01-leaf-1")
    fabric.adapter("login2 mlx5_1", "su-01-leaf-2")
    assert not site.faults(fabric)


@pytest.mark.parametrize(("hosts", "rails"), [(1, 4), (2, 4), (4, 1), (4, 2), (4, 8)])
def test_a_part_filled_unit_or_one_of_other_machines_is_no_fault(site, hosts, rails):
    fabric = fat_tree()
    add_unit(fabric, 5, 1, [f"gpu-1{host:02}" for host in range(hosts)], rails)
    assert not site.faults(fabric)


def test_a_storage_link_that_only_most_hosts_have_is_no_fault(site):
    fabric = fat_tree(hosts=8)
    for host in list(fabric.truth)[:22]:
        fabric.adapter(f"{host} mlx5_9", "storage-1")
    assert not site.faults(fabric)


@pytest.mark.parametrize("rails", [2, 4])
@pytest.mark.parametrize("adapters", [["5 mlx5_0"], ["5 mlx5_0", "6 mlx5_1"], [f"{n} mlx5_1" for n in range(5, 9)]])
def test_an_adapter_that_has_no_name_is_not_missing(site, rails, adapters):
    fabric = fat_tree(rails=rails)
    for adapter in adapters:
        fabric.devices[f"gpu-00{adapter}"].description = FACTORY
    assert not site.faults(fabric)


def test_a_host_with_no_name_hides_no_dead_cable_of_another(site):
    fabric = fat_tree()
    for rail in range(4):
        fabric.devices[f"gpu-005 mlx5_{rail}"].description = FACTORY
    fabric.remove("gpu-007 mlx5_2")
    assert list(site.faults(fabric)) == ["missing-link/gpu-007"]


@pytest.mark.parametrize("options", [{"excludeSwitches": "su-02-leaf-1"}, {"excludeAdapters": "HCA-*"}])
def test_what_the_declaration_leaves_out_is_not_missing(site, options):
    fabric = fat_tree()
    fabric.devices["gpu-001 mlx5_1"].description = "gpu-001 HCA-2"
    assert not site.faults(fabric, **options)


def test_two_swapped_rails_are_one_fault_that_says_where_each_belongs(site):
    fabric = fat_tree()
    swap(fabric, "gpu-007 mlx5_1", "gpu-007 mlx5_2")
    (fault,) = site.faults(fabric).values()
    assert (fault.kind, fault.severity, fault.switches) == ("wrong-rail", "warning", ("su-02-leaf-1", "su-02-leaf-2"))
    assert fault.message == (
        "gpu-007: mlx5_1 is on su-02-leaf-2 port 3, and belongs on su-02-leaf-1; "
        "mlx5_2 is on su-02-leaf-1 port 3, and belongs on su-02-leaf-2"
    )


@pytest.mark.parametrize("names", [["HCA-1", "HCA-2", "HCA-3", "HCA-4"], ["mlx5_1", "mlx5_2", "mlx5_3", "mlx5_4"]])
def test_a_host_that_names_its_adapters_differently_is_on_no_wrong_rail(site, names):
    fabric = fat_tree()
    for rail, name in enumerate(names):
        fabric.devices[f"gpu-007 mlx5_{rail}"].description = f"gpu-007 {name}"
    assert not site.faults(fabric)


def test_a_cable_in_another_unit_is_miscabled_and_nothing_else(site):
    fabric = fat_tree()
    fabric.recable("gpu-007 mlx5_2", "su-03-leaf-1")
    (fault,) = site.faults(fabric).values()
    assert (fault.kind, fault.severity) == ("miscabled", "warning")
    assert (fault.nodes, fault.switches) == (("gpu-007",), ("su-03-leaf-1",))


def test_small_storage_leaves_that_cut_across_groups_are_not_miscabled(site):
    fabric = fat_tree(rails=2)
    for number, host in enumerate(fabric.truth):
        fabric.adapter(f"{host} mlx5_9", f"storage-{(number + 1) // 4}")
    assert not site.faults(fabric)


def test_a_leaf_that_most_of_its_hosts_have_lost_is_one_fault(site):
    fabric = fat_tree(hosts=8)
    for number in range(1, 6):
        fabric.remove(f"gpu-00{number} mlx5_1")
    (fault,) = site.faults(fabric).values()
    assert (fault.kind, fault.switches, len(fault.details)) == ("missing-switch", ("su-01-leaf-1",), 5)
    assert fault.message == "su-01-leaf-1 is in the scan, but has lost 5 of its 8 hosts: gpu-[001-005]"


@pytest.mark.parametrize(
    ("unit_step", "rail_step", "dead", "named"),
    [(4, 1, 1, True), (4, 1, 5, True), (4, 1, 6, True), (4, 1, 16, True), (1, 4, 6, True), (1, 4, 16, False)],
)
def test_a_dead_leaf_in_one_long_series_is_named_unless_two_names_fit(site, unit_step, rail_step, dead, named):
    fabric = fat_tree()
    names = {f"su-0{u + 1}-leaf-{r}": f"leaf{u * unit_step + r * rail_step + 1:02}" for u in range(4) for r in range(4)}
    for old, new in names.items():
        fabric.devices[old].description = new
        if new == f"leaf{dead:02}":
            fabric.remove(old)
    (fault,) = site.faults(fabric).values()
    assert fault.switches == ((f"leaf{dead:02}",) if named else ())


def test_the_only_host_of_a_unit_is_told_which_adapter_it_lacks(site):
    fabric = fat_tree()
    add_unit(fabric, 5, 1, ["gpu-100"])
    fabric.remove("gpu-100 mlx5_2")
    assert site.faults(fabric)["missing-link/gpu-100"].message.endswith("it lacks mlx5_2")


def test_a_second_link_on_half_of_a_small_unit_puts_no_host_in_the_wrong(site):
    fabric = fat_tree(rails=1)
    for host in ("gpu-001", "gpu-002"):
        fabric.adapter(f"{host} mlx5_1", "su-01-leaf-0")
    assert not site.faults(fabric)


@pytest.mark.parametrize("hosts", [["ufm"], ["login1", "login2"], [f"oss{number}" for number in range(6)]])
def test_service_hosts_may_have_a_link_in_each_of_two_units(site, hosts):
    fabric = fat_tree(hosts=8)
    for number, host in enumerate(hosts):
        fabric.adapter(f"{host} mlx5_0", f"su-01-leaf-{number % 4}")
        fabric.adapter(f"{host} mlx5_1", f"su-03-leaf-{number % 4}")
    assert not site.faults(fabric)


def test_storage_servers_on_the_free_ports_of_a_unit_have_no_rails(site):
    fabric = fat_tree(hosts=8)
    for number in range(6):
        for adapter in range(2):
            fabric.adapter(f"oss{number} mlx5_{adapter}", f"su-01-leaf-{(number + adapter) % 4}")
    assert not site.faults(fabric)


def test_a_fabric_seen_from_its_hosts_alone_says_that_uplinks_are_not_judged(site):
    assert not site.report(fat_tree()).notes
    assert "only the hosts' cables are judged" in site.report(fat_tree(spines=0)).notes[0]
