import itertools

import pytest

from tests.support.fabric import Fabric, add_unit, fat_tree, partition


def assert_true_tree(site, fabric, **options):
    """With and without an inventory. Hosts that `truth` does not name may be anywhere."""
    for nodes in (None, fabric.truth):
        paths = site.run(fabric, nodes, **options).paths
        assert partition({node: paths[node] for node in fabric.truth}) == partition(fabric.truth), nodes


def leaves(*sizes):
    fabric = Fabric()
    for leaf, size in enumerate(sizes):
        for number in range(size):
            fabric.adapter(f"n{leaf}-{number} mlx5_0", f"leaf-{leaf}")
            fabric.truth[f"n{leaf}-{number}"] = (leaf, "top")
    return fabric


def named(fabric, part):
    return [name for name, device in fabric.devices.items() if device.kind == "S" and part in name]


STORAGE_LEAF = {
    "aligned": lambda index: index // 4,
    "straddling": lambda index: (index + 2) // 4,
    "one off": lambda index: (index + 1) // 4,
    "two units a leaf": lambda index: index // 8,
    "striped": lambda index: index % 3,
    "one leaf": lambda index: 0,
}


def add_storage(fabric, layout, uplinks=(), servers=0):
    for index, host in enumerate(fabric.truth):
        fabric.adapter(f"{host} mlx5_9", f"storage-{STORAGE_LEAF[layout](index)}")
    for number in range(servers):
        fabric.adapter(f"oss{number} mlx5_0", "storage-0")
    for leaf, uplink in itertools.product(named(fabric, "storage-"), uplinks):
        fabric.link(leaf, uplink)
    return fabric


@pytest.mark.parametrize("layout", STORAGE_LEAF)
@pytest.mark.parametrize(("rails", "servers"), [(2, 0), (4, 3)])
@pytest.mark.parametrize("uplinks", [(), ("own-spine",), ("core-0", "core-1"), ("pod-1-spine-0", "pod-2-spine-0")])
def test_a_storage_rail_is_outvoted(site, layout, rails, servers, uplinks):
    assert_true_tree(site, add_storage(fat_tree(pods=2, units=2, rails=rails), layout, uplinks, servers))


@pytest.mark.parametrize("layout", STORAGE_LEAF)
def test_with_one_compute_rail_and_one_for_storage_the_first_adapter_counts(site, layout):
    assert_true_tree(site, add_storage(fat_tree(rails=1), layout, ["own-spine"]))


def test_an_outvoted_storage_rail_is_one_finding_that_names_the_option(site):
    (finding,) = site.run(add_storage(fat_tree(), "one leaf")).findings
    assert finding.kind == "other-rail"
    assert all(part in finding.message for part in ("16 cables (mlx5_9)", "storage-0", "excludeAdapters"))


@pytest.mark.parametrize("switches", ["pod-1-spine-0", "spine", "core-0", "core"])
@pytest.mark.parametrize("rails", [1, 4])
def test_hosts_on_spines_and_cores_make_no_leaf(site, switches, rails):
    fabric = fat_tree(pods=2, units=2, rails=rails)
    for switch, number in itertools.product(named(fabric, switches), range(2)):
        fabric.adapter(f"admin-{switch}-{number} mlx5_0", switch)
    assert_true_tree(site, fabric)
    run = site.run(fabric)
    assert run.paths.keys() == fabric.truth.keys()
    assert [finding.kind for finding in run.findings] == ["on-spine"]


@pytest.mark.parametrize("uplinks", ["pod-1", "spine", "core"])
@pytest.mark.parametrize("hosts", [0, 2, 10])
def test_a_management_leaf_is_no_tier_and_joins_no_pods(site, uplinks, hosts):
    fabric = fat_tree(pods=2, units=2, rails=2)
    for switch in named(fabric, uplinks):
        fabric.link("management", switch)
    for number in range(hosts):
        fabric.adapter(f"admin{number} mlx5_0", "management")
    assert_true_tree(site, fabric)


def test_aggregation_nodes_and_routers_are_no_hosts(site):
    fabric = fat_tree(pods=2, units=2)
    for switch in named(fabric, ""):
        fabric.adapter("Mellanox Technologies Aggregation Node", switch, key=f"sharp-{switch}")
    fabric.adapter("router-1 port", "core-0", kind="R")
    run = site.run(fabric)
    assert (run.tree, run.findings) == (partition(fabric.truth), ())


@pytest.mark.parametrize("other_port", ["leaf-{}", "twin-{}"])
def test_a_dual_port_adapter_is_one_host(site, other_port):
    fabric = leaves(3, 3, 3)
    for host, (leaf, _) in fabric.truth.items():
        fabric.connect(fabric.devices[f"{host} mlx5_0"], fabric.switch(other_port.format(leaf)))
    for leaf in named(fabric, ""):
        fabric.link(leaf, "spine")
    assert_true_tree(site, fabric)


def add_director(fabric, name, lines):
    for board in [f"L{line:02}" for line in range(lines)] + ["S01", "S02"]:
        fabric.switch(f"{name}-{board}", f"MF0;{name}:MCS8500/{board}/U1")
    for line, spine in itertools.product(named(fabric, f"{name}-L"), named(fabric, f"{name}-S")):
        fabric.link(line, spine)


def test_the_line_boards_of_a_director_with_hosts_are_leaves(site):
    fabric = Fabric()
    add_director(fabric, "big", 4)
    for number in range(12):
        fabric.adapter(f"n{number} mlx5_0", f"big-L{number // 4:02}")
        fabric.truth[f"n{number}"] = (number // 4, "top")
    assert_true_tree(site, fabric)


@pytest.mark.parametrize("directors", [["big"], ["east", "west"]])
def test_a_director_above_the_leaves_is_one_spine(site, directors):
    fabric = leaves(3, 3, 3, 3, 3, 3)
    for name in directors:
        add_director(fabric, name, 3)
        for leaf in range(6):
            fabric.link(f"leaf-{leaf}", f"{name}-L{leaf // 2:02}")
    assert_true_tree(site, fabric)


@pytest.mark.parametrize(("count", "spines", "uplinks"), [(6, 3, 2), (8, 4, 2), (8, 4, 3), (4, 4, 2), (12, 6, 3)])
def test_leaves_that_each_reach_only_some_spines_have_one_root(site, count, spines, uplinks):
    fabric = leaves(*[3] * count)
    for leaf, step in itertools.product(range(count), range(uplinks)):
        fabric.link(f"leaf-{leaf}", f"spine-{(leaf + step) % spines}")
    assert_true_tree(site, fabric)


@pytest.mark.parametrize(
    ("sizes", "links"),
    [
        pytest.param((4, 4), [(0, 1)], id="pair"),
        pytest.param((10, 6, 3, 9), [(0, 1), (1, 2), (2, 3)], id="chain"),
        pytest.param((4, 4, 4, 4), [(0, 1), (1, 2), (2, 3), (3, 0)], id="ring"),
        pytest.param((8, 1, 8), [(0, 1), (1, 2), (2, 0)], id="mesh"),
    ],
)
def test_leaves_cabled_side_by_side_get_one_root(site, sizes, links):
    fabric = leaves(*sizes)
    for one, other in links:
        fabric.link(f"leaf-{one}", f"leaf-{other}")
    assert_true_tree(site, fabric)


def test_an_edge_switch_chained_to_a_leaf_joins_that_leafs_pod(site):
    fabric = fat_tree(pods=2, units=2, rails=1)
    fabric.link("edge", "su-01-leaf-0")
    for host in ("old-1", "old-2"):
        fabric.adapter(f"{host} mlx5_0", "edge")
        fabric.truth[host] = ("edge", "pod-1", "core")
    assert_true_tree(site, fabric)


@pytest.mark.parametrize("slip", [None, "host cable", "uplink"])
def test_unconnected_fabrics_get_no_common_root_even_by_a_slip(site, slip):
    fabric = Fabric()
    for unit in range(4):
        hosts = [f"n{unit}-{number}" for number in range(3)]
        add_unit(fabric, unit, unit // 2, hosts)
        fabric.truth |= dict.fromkeys(hosts, (unit, unit // 2))
    if slip == "host cable":
        fabric.recable("n0-0 mlx5_0", "su-03-leaf-0")
    if slip == "uplink":
        fabric.link("su-00-leaf-0", "pod-1-spine-0")
    assert_true_tree(site, fabric)


@pytest.mark.parametrize(
    "options",
    [
        {"adapters": ["MLX5_[0-3]"]},
        {"excludeAdapters": ["mlx5_9"]},
        {"switches": ["su-*", "pod-*", "core-*"]},
        {"excludeSwitches": ["storage-*"]},
    ],
)
def test_patterns_leave_out_a_storage_rail_that_joins_the_pods(site, options):
    fabric = fat_tree(pods=2, units=2, rails=2, rail_spines=True)
    add_storage(fabric, "aligned", named(fabric, "spine"))
    assert site.run(fabric).counts == [4, 1]
    assert_true_tree(site, fabric, **options)


def test_a_spine_with_more_hosts_than_a_leaf_can_be_declared_by_name_or_guid(site):
    fabric = fat_tree(pods=2, units=2)
    for switch, number in itertools.product(named(fabric, "spine"), range(6)):
        fabric.adapter(f"oss-{switch}-{number} mlx5_0", switch)
    assert_true_tree(site, fabric, spines=["*-spine-*"])
    assert_true_tree(site, fabric, spines=[f"0x{fabric.devices[name].guid:016x}" for name in named(fabric, "spine")])


def test_a_pattern_that_leaves_nothing_is_refused_with_examples(fleet):
    fleet.declare(discovery=[{"source": "infiniband", "file": "dump.txt", "adapters": ["ib*"]}])
    fleet.put("dump.txt", fat_tree().dump())
    assert "the patterns ib* leave no adapter; there are mlx5_0" in fleet.run("reconcile", status=1).output
    assert fleet.commits() == 0
