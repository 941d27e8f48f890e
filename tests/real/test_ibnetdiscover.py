import pytest

from tests.support.fabric import fat_tree, partition
from tests.support.ibsim import scan_command

pytestmark = pytest.mark.real


def test_every_form_of_the_real_ibnetdiscover_gives_the_true_tree_and_the_same_files(fleet, tmp_path):
    fabric = fat_tree(pods=2, units=2, hosts=3, rails=4)
    fabric.adapter("gateway", "core-0", kind="R")
    fabric.adapter("Mellanox Technologies Aggregation Node", "su-01-leaf-0")
    fabric.remove("gpu-002 mlx5_1")
    for flags in ([], ["-g"], ["-f"], ["-p"]):
        command = scan_command(fabric, tmp_path / "simulator", *flags)
        fleet.declare(discovery=[{"source": "infiniband", "command": command, "timeoutSeconds": 60}])
        fleet.run("reconcile")
        assert partition(fleet.paths()) == partition(fabric.truth), flags
        assert fleet.commits() == 1, flags
