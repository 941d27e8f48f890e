import pytest

from tests.discovery.cables.faults import inflict
from tests.discovery.cables.sweep import sweep
from tests.support.fabric import fat_tree, partition


@pytest.mark.parametrize("units", [2, 4])
@pytest.mark.parametrize("nodes", [None, ["gpu-[001-016]"]])
@pytest.mark.parametrize("second", [("dead leaf", "su-01-leaf-0"), ("cable down", "gpu-002 mlx5_0")])
def test_one_stray_link_of_two_moves_no_host(site, units, nodes, second):
    fabric = fat_tree(units=units, rails=2)
    before = site.run(fabric, nodes)
    inflict(fabric, "miscabled", "gpu-002 mlx5_1", "su-02-leaf-1")
    run = site.run(inflict(fabric, *second), nodes, before)
    assert run.lock == before.lock
    (finding,) = run.findings
    assert (finding.kind, finding.nodes) == ("few-links", ("gpu-002",))
    assert finding.message.startswith("seen on su-02-leaf-1, but only 1 of its usual 2 links")


@pytest.mark.parametrize(
    ("rails", "moved", "moves"), [(1, 1, True), (2, 2, True), (4, 2, False), (4, 3, True), (8, 4, False), (8, 5, True)]
)
def test_a_host_moves_with_most_of_its_usual_links(site, rails, moved, moves):
    fabric = fat_tree(rails=rails)
    before = site.run(fabric)
    fabric.power_off("gpu-002")
    for rail in range(moved):
        fabric.adapter(f"gpu-002 mlx5_{rail}", f"su-02-leaf-{rail}")
    paths = site.run(fabric, after=before).paths
    assert paths["gpu-002"] == paths["gpu-005" if moves else "gpu-001"]


def test_two_swaps_between_two_small_units_do_not_merge_them(site):
    fabric = fat_tree(units=3, rails=8)
    before = site.run(fabric)
    inflict(fabric, "swapped", "gpu-001 mlx5_2", "gpu-005 mlx5_2")
    inflict(fabric, "swapped", "gpu-002 mlx5_6", "gpu-006 mlx5_6")
    inflict(fabric, "miscabled", "gpu-009 mlx5_4", "su-02-leaf-3")
    assert site.run(fabric).tree == before.tree
    assert site.run(fabric, after=before).lock == before.lock


@pytest.mark.parametrize(("rails", "count"), [(2, 3), (4, 10), (8, 10)])
def test_many_faults_at_once_move_no_host_wrongly(site, rails, count):
    outcomes = sweep(site, rails, count, trials=25)
    assert (outcomes["wrong move"], outcomes["same"] > 20) == (0, True)


def test_a_login_node_that_always_had_one_link_moves_with_it(site):
    fabric = fat_tree()
    fabric.adapter("login1 mlx5_0", "su-01-leaf-0")
    before = site.run(fabric)
    fabric.recable("login1 mlx5_0", "su-02-leaf-0")
    paths = site.run(fabric, after=before).paths
    assert paths["login1"] == paths["gpu-005"]


def test_forgetting_a_host_lets_it_move_on_few_links(fleet):
    fabric = fat_tree(rails=2)
    fleet.declare()
    fleet.put("dump.txt", fabric.dump())
    fleet.run("reconcile")
    fabric.remove("gpu-002 mlx5_0")
    fabric.recable("gpu-002 mlx5_1", "su-02-leaf-1")
    fleet.put("dump.txt", fabric.dump())
    assert "--forget it" in fleet.run("reconcile").output
    assert fleet.commits() == 1
    fleet.run("reconcile", "--forget", "gpu-002")
    fleet.run("reconcile")
    assert fleet.paths()["gpu-002"] == fleet.paths()["gpu-005"]


def with_manager(pods, cut=""):
    fabric = fat_tree(pods=pods, units=2)
    fabric.adapter("ufm01 mlx5_0", "pod-1-spine-0")
    spine = fabric.devices["pod-1-spine-0"]
    for port, (peer, _) in list(spine.ports.items()):
        if cut and cut in peer.description:
            fabric.unplug(spine, port)
    return fabric


@pytest.mark.parametrize("nodes", [None, ["gpu-[001-016]", "ufm01"]])
@pytest.mark.parametrize(("pods", "cut"), [(1, "MF0"), (2, "MF0"), (2, "leaf"), (2, "core")])
def test_a_host_on_a_spine_that_is_cut_off_gets_no_new_place(site, nodes, pods, cut):
    before = site.run(with_manager(pods), nodes)
    during = site.run(with_manager(pods, cut), nodes, before)
    assert during.lock == before.lock
    assert [finding.nodes for finding in during.findings] == [("ufm01",)]


def test_a_first_run_leaves_out_a_host_on_a_spine_that_is_cut_off(site):
    run = site.run(with_manager(1, "MF0"))
    assert run.tree == partition(with_manager(1).truth)
    assert "seen only on pod-1-spine-0, which is cut off" in run.found("cut-off")[0].message


def test_a_small_fabric_of_its_own_keeps_its_place(site):
    before = site.run(with_manager(1, "MF0"), ["gpu-[001-008]", "ufm01"])
    run = site.run(with_manager(1, "MF0"), after=before)
    assert (run.paths["ufm01"][0], run.lock, run.findings) == ("pod-1-spine-0", before.lock, ())


def test_a_locked_host_on_a_spine_is_held_and_not_said_to_be_left_out(site):
    before = site.run(with_manager(1, "MF0"), ["gpu-[001-008]", "ufm01"])
    (finding,) = site.run(with_manager(1), after=before).findings
    assert finding.message == "cabled to a spine, not a leaf, so it keeps its last place; to take it out, --forget it"


def test_a_stray_link_moves_no_host_while_the_whole_other_rail_is_dark(site):
    fabric = fat_tree(rails=2)
    before = site.run(fabric)
    fabric.recable("gpu-001 mlx5_0", "su-02-leaf-0")
    for unit in range(1, 5):
        fabric.remove(f"su-{unit:02}-leaf-1")
    run = site.run(fabric, after=before)
    assert (run.lock, [finding.nodes for finding in run.found("few-links")]) == (before.lock, [("gpu-001",)])


def test_an_edit_of_a_slurm_file_moves_a_node_however_many_lines_list_the_others(fleet):
    def write(c, d):
        lines = {"a0": "n[01-08]", "a1": "n[01-08]", "b0": "n[09-16]", "b1": "n[09-16]", "c": c, "d": d}
        text = "".join(f"SwitchName={name} Nodes={nodes}\n" for name, nodes in lines.items())
        fleet.put("topology.conf", f"{text}SwitchName=top Switches={','.join(lines)}\n")
        fleet.run("reconcile")

    fleet.declare(discovery=[{"source": "slurm", "file": "topology.conf"}])
    write("n[17-20]", "n[21-24]")
    write("n[17-21]", "n[22-24]")
    assert fleet.paths()["n21"] == fleet.paths()["n17"]
