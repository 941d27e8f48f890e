"""Clusters for the tests of the map: rows of racks with 18 nodes each, and a change to one."""

from gitopsgen.model.lock import Lock, LockedGroup, LockedNode
from gitopsgen.model.lock_file import dump_lock
from tests.support.racks import declare, model, rack

REASON = """</script><img src=x onerror="document.title='run'"> & "é" {{ 7 * 7 }}"""


def write_hall(fleet, nodes, racks_a_row=24):
    """Writes the lock itself, which is far quicker than discovering so many nodes."""
    groups, placed = {"core": LockedGroup(2)}, {}
    for index in range(nodes):
        number = index // 18
        leaf, row = f"leaf-{number + 1:03}", f"row-{number // racks_a_row + 1:02}"
        groups |= {leaf: LockedGroup(0, row), row: LockedGroup(1, "core")}
        placed[f"gpu-{index + 1:05}"] = LockedNode(leaf, f"nvl-{number + 1:03}")
    declare(fleet, {"slurm": {}})
    fleet.put("topology.lock.yaml", dump_lock(Lock(groups, placed)))


def changed(fleet):
    """Two commits. The second adds leaf-4, moves n3, removes n4 and all of leaf-3, pins n1 and excludes n2."""
    first = [rack("leaf-1", "n[1-4]", "nvl-1"), rack("leaf-2", "n[5-8]", "nvl-2"), rack("leaf-3", "n[9-10]", "nvl-3")]
    declare(fleet, {"slurm": {}}, model(*first), inventory={"nodes": ["n[1-10]"]})
    commit(fleet)
    second = [rack("leaf-1", "n[1-2]", "nvl-1"), rack("leaf-2", "n[3,5-8]", "nvl-2"), rack("leaf-4", "n[11-12]")]
    overrides = [
        {"nodes": "n1", "group": "leaf-1", "reason": REASON},
        {"nodes": "n2", "exclude": True, "reason": "in repair"},
    ]
    declare(fleet, {"slurm": {}}, model(*second), inventory={"nodes": ["n[1-3,5-8,11-13]"]}, overrides=overrides)
    commit(fleet)


def commit(fleet):
    fleet.run("reconcile", "--allow-large-change")
    fleet.git("add", "--all")
    fleet.git("commit", "--quiet", "--amend", "--no-edit")
