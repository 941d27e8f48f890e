import pytest

from tests.discovery.cables.faults import Shape, faults, inflict
from tests.support.fabric import Fabric, add_unit, partition


@pytest.mark.parametrize("kind", ["miscabled", "swapped"])
def test_with_two_rails_and_equal_units_every_wrong_cable_is_outvoted(site, kind):
    shape = Shape(((3, 3, 3),), rails=2)
    for where in faults(shape.build())[kind]:
        fabric = inflict(shape.build(), kind, *where)
        assert site.run(fabric).tree == partition(fabric.truth), where


@pytest.mark.parametrize(
    ("sizes", "adapter", "leaf"),
    [
        pytest.param((6, 2, 3), "gpu-006 mlx5_1", "su-02-leaf-0", id="it is the odd adapter on that leaf"),
        pytest.param((6, 2, 3), "gpu-003 mlx5_1", "su-02-leaf-1", id="its neighbours are at home"),
        pytest.param((5, 5, 2), "gpu-010 mlx5_1", "su-03-leaf-1", id="its unit is one short of the usual size"),
        pytest.param((4, 1, 4), "gpu-005 mlx5_0", "su-01-leaf-1", id="it is alone in its unit"),
    ],
)
def test_a_tie_between_uneven_units_falls_to_the_true_one(site, sizes, adapter, leaf):
    fabric = inflict(Shape((sizes,), rails=2).build(), "miscabled", adapter, leaf)
    assert site.run(fabric).tree == partition(fabric.truth)


def test_a_host_named_after_its_rack_stays_in_it(site):
    fabric = Fabric()
    add_unit(fabric, 1, 1, [f"r1-n{number}" for number in range(6)], rails=2)
    add_unit(fabric, 2, 1, ["r2-n0", "r2-n1", "r2-n2"], rails=2)
    fabric.recable("r1-n5 mlx5_0", "su-02-leaf-0")
    paths = site.run(fabric).paths
    assert paths["r1-n5"] == paths["r1-n0"] != paths["r2-n0"]


@pytest.mark.parametrize("kind", ["miscabled", "swapped"])
def test_the_lock_decides_every_tie(site, kind):
    shape = Shape(((3, 1, 2),), rails=2)
    before = site.run(shape.build())
    for where in faults(shape.build())[kind]:
        assert site.run(inflict(shape.build(), kind, *where), after=before).lock == before.lock, where
