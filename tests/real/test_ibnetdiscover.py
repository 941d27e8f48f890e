import re
import subprocess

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


def test_the_real_iblinkinfo_gives_the_same_files_and_cables_as_the_real_ibnetdiscover(fleet, tmp_path):
    fabric = fat_tree(pods=2, units=2, hosts=3, rails=4)
    fabric.adapter("Mellanox Technologies Aggregation Node", "su-01-leaf-0")
    fabric.remove("gpu-002 mlx5_1")
    dump = fabric.dump()
    fabric.dump = lambda: re.sub(r'^(.*"gpu-005 mlx5_2".*)4xHDR$', r"\g<1>1xHDR", dump, flags=re.MULTILINE)
    seen = []
    for program, *flags in (["ibnetdiscover"], ["iblinkinfo"], ["iblinkinfo", "-l"], ["iblinkinfo", "-p"]):
        command = scan_command(fabric, tmp_path / "simulator", *flags, program=program)
        fleet.put("dump.txt", subprocess.run(command, capture_output=True, check=True, timeout=60).stdout)
        fleet.declare()
        fleet.run("reconcile")
        assert partition(fleet.paths()) == partition(fabric.truth), flags
        assert fleet.commits() == 1, flags
        cabling = fleet.cabling()
        seen.append({(*cable[:4], cable.status.rate.name) for cable in (*cabling.cables, *cabling.links)})
        assert seen[-1] == seen[0], flags
        if program == "iblinkinfo":
            assert (fabric.switch("su-01-leaf-1").id, "2", "Down/Polling") in cabling.down_ports
    assert [(cable[0], cable[4]) for cable in seen[0] if cable[4] != "4xHDR"] == [("gpu-005", "1xHDR")]
