"""Each entry of the runbook, played through on the cluster of the Slurm walk-through."""

import pytest

from tests.support.example_scans import RAILS, cliques, gb200_fabric, trays, undated
from tests.support.walk import Walk

pytestmark = pytest.mark.slow

RACKS = ["r1t[01-18]", "r2t[01-18]", "r3t[01-18]"]


def recabled(hosts, rack):
    fabric = gb200_fabric()
    for host in hosts:
        for rail in range(RAILS):
            fabric.recable(f"{host} mlx5_{rail}", f"r{rack}-leaf-{rail}")
    return fabric


def test_every_entry_prints_what_the_runbook_shows(tmp_path):
    walk = Walk("docs/start/slurm-gb200.md", tmp_path)
    walk.until("cat clusters")
    walk.open("docs/operate/runbook.md")
    healthy, cluster = walk.run("git rev-parse HEAD")[1].strip(), walk.folder / "clusters/gb200"

    def scan(dump, racks=RACKS):
        """Goes back to the healthy cluster, and commits another scan of it."""
        assert walk.run(f"git reset --hard {healthy}")[0] == 0
        (cluster / "ibnetdiscover.txt").write_text(dump)
        (cluster / "nvlink.txt").write_text(cliques(racks))
        assert walk.run("git commit --all --message Scan")[0] == 0

    scan(undated(recabled(trays(3)[:8], rack=2)))
    walk.through("gitopsgen reconcile --allow-large-change")

    dark = gb200_fabric()
    dark.power_off(*trays(2))
    scan(undated(dark), [RACKS[0], None, RACKS[2]])
    walk.through("gitopsgen reconcile --forget")

    scan(undated(recabled(["r1t07"], rack=2)))
    assert walk.run("gitopsgen reconcile")[0] == 0
    walk.through("gitopsgen plan")
    assert walk.run(f"git diff {healthy} -- '*.lock.yaml' clusters/gb200/rendered") == (0, "")

    replaced = gb200_fabric()
    for rail in range(RAILS):
        leaf = replaced.switch(f"r1-leaf-{rail}")
        leaf.guid, leaf.description = leaf.guid + (1 << 32), "Quantum-2 Mellanox Technologies"
    scan(undated(replaced))
    walk.through("gitopsgen reconcile")
    replaced.remove("r1t03 mlx5_1")
    scan(undated(replaced))
    walk.through("gitopsgen health")

    scan(undated(gb200_fabric()).replace("r3t18", "r3t19"), [*RACKS[:2], "r3t[01-17,19]"])
    walk.through("gitopsgen reconcile --forget")

    scan(undated(gb200_fabric()).partition("caguid")[0])
    walk.finish()
