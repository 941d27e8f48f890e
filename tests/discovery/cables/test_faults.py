import random

import pytest

from tests.discovery.cables.faults import Shape, faults, inflict
from tests.support.fabric import fat_tree, partition

EVEN = [((4, 4),), ((3, 3, 3),), ((3, 3), (3, 3))]
UNEVEN = [((2, 2),), ((6, 2, 3),), ((4, 1, 4),), ((4, 3), (3, 2, 4)), ((3, 3, 3), (3,))]


def shapes(rails, layouts):
    rng = random.Random(rails)
    for index, pods in enumerate(layouts):
        rail_spines = bool((index + rails) % 2)
        yield Shape(pods, rails, 1 if rail_spines and rails > 2 else 2, rail_spines, rng.random() < 0.5)


def one_of_each_fault(shape):
    rng = random.Random(repr(shape))
    for kind, places in faults(shape.build()).items():
        fault = (kind, *rng.choice(places))
        yield fault, inflict(shape.build(), *fault), rng.choice([None, ["gpu-[001-020]"]])


@pytest.mark.parametrize("rails", range(1, 9))
def test_a_sound_fabric_gives_its_tree_in_any_order_and_from_any_vantage_point(site, rails):
    for shape in shapes(rails, EVEN + UNEVEN):
        fabric = shape.build()
        first = site.run(fabric)
        assert first.tree == partition(fabric.truth), shape
        assert not first.findings, shape
        assert site.run(fabric.dump(seed=rails)).lock == first.lock, shape
        assert site.run(fabric.dump(seed=rails + 10), after=first).lock == first.lock, shape


@pytest.mark.parametrize("rails", range(2, 9))
def test_one_fault_gives_the_true_tree_on_a_first_run(site, rails):
    # With two rails and uneven units a miscabled host can be a true tie, which test_ties.py covers.
    for shape in shapes(rails, EVEN if rails == 2 else random.Random(rails).sample(EVEN + UNEVEN, 4)):
        for fault, fabric, nodes in one_of_each_fault(shape):
            assert site.run(fabric.dump(seed=rails), nodes).tree == partition(fabric.truth), (shape, fault, nodes)


@pytest.mark.parametrize("rails", range(2, 9))
def test_one_fault_changes_no_byte_of_the_lock(site, rails):
    for shape in shapes(rails, random.Random(-rails).sample(EVEN + UNEVEN, 8 if rails == 2 else 2)):
        for fault, fabric, nodes in one_of_each_fault(shape):
            before = site.run(shape.build(), nodes)
            assert site.run(fabric.dump(seed=rails), nodes, before).lock == before.lock, (shape, fault, nodes)


def test_with_one_rail_a_fault_that_moves_no_cable_changes_no_byte_of_the_lock(site):
    for shape in shapes(1, EVEN + UNEVEN):
        for fault, fabric, nodes in one_of_each_fault(shape):
            if fault[0] not in ("miscabled", "swapped"):
                before = site.run(shape.build(), nodes)
                assert site.run(fabric, nodes, before).lock == before.lock, (shape, fault, nodes)


@pytest.mark.parametrize("rails", [2, 3, 8])
def test_a_miscabled_rail_is_reported_by_host_adapter_switch_and_port(site, rails):
    fabric = fat_tree(rails=rails)
    fabric.recable("gpu-006 mlx5_1", "su-04-leaf-1")
    (finding,) = site.run(fabric).findings
    assert (finding.kind, finding.nodes) == ("miscabled", ("gpu-006",))
    assert finding.message.startswith("mlx5_1 is on su-04-leaf-1 port 7; its other ")
    assert ("tie" in finding.message) == (rails == 2)


def test_an_uplink_to_another_pod_is_reported_and_joins_nothing(site):
    fabric = fat_tree(pods=2, units=2)
    fabric.link("su-01-leaf-0", "pod-2-spine-0")
    run = site.run(fabric)
    assert run.tree == partition(fabric.truth)
    assert [finding.message.split(";")[0] for finding in run.findings] == [
        "su-01-leaf-0 port 7 leads to pod-2-spine-0 port 11"
    ]


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (("miscabled", "gpu-002 mlx5_3", "su-03-leaf-3"), "mlx5_3 is on su-03-leaf-3 port 7"),
        (("dead leaf", "su-01-leaf-0"), ""),
        (("management host", "pod-1-spine-0"), "ufm01"),
    ],
)
def test_reconcile_commits_nothing_for_a_fault(fleet, fault, said):
    fleet.declare()
    fleet.put("dump.txt", fat_tree(pods=2, units=2).dump())
    fleet.run("reconcile")
    before = fleet.state()
    fleet.put("dump.txt", inflict(fat_tree(pods=2, units=2), *fault).dump(seed=1))
    assert said in fleet.run("reconcile").output
    assert fleet.state() == before
