import itertools

import pytest

from tests.discovery.cables.faults import inflict
from tests.support.fabric import Fabric, fat_tree, partition


def managed(*sizes, dual_port=False, leaves_per_switch=99):
    """One fabric cable for each host, and a second one, on the adapter that sorts first, to a management switch."""
    fabric, numbers = Fabric(), itertools.count(1)
    for leaf, size in enumerate(sizes):
        for host in [f"gpu-{next(numbers):03}" for _ in range(size)]:
            adapter, wide = fabric.adapter(f"{host} mlx5_1", f"leaf-{leaf}"), f"oob-{leaf // leaves_per_switch}"
            if dual_port:
                fabric.connect(adapter, fabric.switch(wide))
            else:
                fabric.adapter(f"{host} mlx5_0", wide)
            fabric.truth[host] = (leaf,)
    return fabric


@pytest.mark.parametrize("dual_port", [False, True])
@pytest.mark.parametrize(("sizes", "spanned"), [((8, 8), 2), ((6, 2), 2), ((4, 4, 1), 3), ((4, 4, 4, 4), 2)])
def test_a_switch_that_spans_whole_groups_has_no_vote(site, dual_port, sizes, spanned):
    fabric = managed(*sizes, dual_port=dual_port, leaves_per_switch=spanned)
    run = site.run(fabric)
    assert run.tree == partition(fabric.truth)
    assert {path[0] for path in run.paths.values()} == {f"leaf-{leaf}" for leaf in range(len(sizes))}
    (finding,) = run.findings
    assert "oob-" in finding.message and ("excludeAdapters" in finding.message) != dual_port
    assert site.run(fabric.dump(seed=1), after=run).lock == run.lock


@pytest.mark.parametrize("lost", ["gpu-003 mlx5_0", "gpu-003 mlx5_1", "leaf-1", "oob-0"])
def test_a_fault_beside_a_spanning_switch_moves_no_host(site, lost):
    before, fabric = site.run(managed(4, 4, 4)), managed(4, 4, 4)
    fabric.remove(lost)
    assert site.run(fabric, after=before).lock == before.lock


def test_servers_that_hang_only_on_the_spanning_switch_keep_it_as_their_group(site):
    fabric = managed(4, 4)
    for server in ("oss1", "oss2"):
        fabric.adapter(f"{server} mlx5_0", "oob-0")
        fabric.truth[server] = ("oob",)
    assert site.run(fabric).tree == partition(fabric.truth)


@pytest.mark.parametrize("options", [{}, {"excludeAdapters": ["mlx5_0"]}])
def test_no_part_keeps_the_name_of_the_switch_that_once_held_all(site, options):
    before = site.run(managed(6, 2), adapters=["mlx5_0"])
    assert {path[0] for path in before.paths.values()} == {"oob-0"}
    assert {path[0] for path in site.run(managed(6, 2), after=before, **options).paths.values()} == {"leaf-0", "leaf-1"}


def test_rails_outvote_smaller_storage_leaves_and_the_lock_decides_when_a_rail_dies(site):
    def build():
        fabric = fat_tree(units=2, hosts=8, rails=2)
        for index, host in enumerate(fabric.truth):
            fabric.adapter(f"{host} mlx5_9", f"storage-{index // 4}")
        return fabric

    before = site.run(build())
    assert before.tree == partition(build().truth)
    assert site.run(inflict(build(), "dead leaf", "su-01-leaf-0"), after=before).lock == before.lock


def test_a_switch_that_is_cabled_to_every_leaf_of_two_pods_is_their_top(site):
    fabric = fat_tree(pods=2, units=2, rails=1, spines=1, cores=0)
    for unit in range(1, 5):
        fabric.link(f"su-{unit:02}-leaf-0", "top")
    run = site.run(fabric)
    assert (run.tree, run.paths["gpu-001"][-1]) == (partition(fabric.truth), "top")


@pytest.mark.parametrize("second", ["storage-0", "oob-0"])
def test_management_and_storage_that_both_reach_every_host_have_no_vote(site, second):
    fabric = managed(4, 4)
    for host in fabric.truth:
        fabric.adapter(f"{host} mlx5_2", second)
    assert site.run(fabric).tree == partition(fabric.truth)


def test_no_number_of_spanning_switches_merges_locked_groups(site):
    before, fabric = site.run(managed(4, 4)), managed(4, 4)
    for host, rail in itertools.product(fabric.truth, range(2, 6)):
        fabric.adapter(f"{host} mlx5_{rail}", f"storage-{rail}")
    run = site.run(fabric, after=before)
    assert (run.lock, [finding.kind for finding in run.findings]) == (before.lock, ["other-rail"])


def with_management_ports(hosts, leaf, ports, adapter):
    fabric = Fabric()
    for index in range(hosts):
        host = f"gpu-{index + 1:03}"
        fabric.adapter(f"{host} ens1", f"leaf-{index // leaf}")
        fabric.adapter(f"{host} {adapter}", f"oob-{index // ports}")
        fabric.truth[host] = (index // leaf,)
    return fabric


@pytest.mark.parametrize(
    ("hosts", "leaf", "ports", "adapter"),
    [
        (64, 16, 44, "em1"),
        (64, 16, 47, "em1"),
        (32, 8, 20, "em1"),
        (256, 16, 44, "em1"),
        (200, 20, 48, "em1"),
        (64, 32, 48, "eno1"),
        (256, 32, 48, "eno1"),
    ],
)
def test_a_management_switch_may_run_out_of_ports_in_the_middle_of_a_leaf(site, hosts, leaf, ports, adapter):
    fabric = with_management_ports(hosts, leaf, ports, adapter)
    assert site.run(fabric).tree == partition(fabric.truth)


def test_the_finding_says_when_either_of_two_networks_may_be_the_fabric(site):
    (finding,) = site.run(with_management_ports(64, 32, 48, "em1")).findings
    assert finding.message.endswith("so if these are the compute leaves, exclude that one")


def test_hosts_that_hang_only_on_a_switch_that_once_held_all_are_not_held(site):
    def build():
        fabric = managed(6, 2)
        fabric.adapter("login1 mlx5_0", "oob-0")
        return fabric

    run = site.run(build(), after=site.run(build(), adapters=["mlx5_0"]))
    assert (run.held, site.run(build(), after=run).lock) == ((), run.lock)
