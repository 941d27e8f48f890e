"""Inventory `slurm`, against the real slurmctld."""

import pytest

from tests.support.racks import declare, model, rack, reconciled
from tests.support.slurm_files import topologies
from tests.support.slurmctld import RELEASES, slurmctld

pytestmark = [pytest.mark.real, pytest.mark.parametrize("release", RELEASES)]

# sinfo shows none of these five in 22.05, and only the cloud nodes in 26.05. n7 and n10 end up in no partition.
HIDDEN = """\
SuspendProgram=/bin/true
ResumeProgram=/bin/true
SuspendTime=600
NodeName=n[6-7] NodeAddr=127.0.0.1 Port=[21006-21007] State=FUTURE
NodeName=n[8-9] NodeAddr=127.0.0.1 Port=[21008-21009] State=CLOUD
NodeName=n10 NodeAddr=127.0.0.1 Port=21010
PartitionName=later Nodes=n[1-6,8-9] Hidden=YES
"""
EVERY_NODE = {f"n{number}" for number in range(1, 11)}
OVER_SSH = "scontrol -a -o show partitions && scontrol -a --future -o show nodes"


@pytest.mark.parametrize(
    ("options", "nodes"),
    [
        ({}, EVERY_NODE),
        ({"partitions": "later"}, EVERY_NODE - {"n7", "n10"}),
        ({"command": ["sh", "-c", OVER_SSH]}, EVERY_NODE),
        ({"command": ["sh", "-c", OVER_SSH.replace(" -o", "")]}, EVERY_NODE),
    ],
)
def test_future_cloud_and_partitionless_nodes_are_listed(fleet, tmp_path, monkeypatch, release, options, nodes):
    outputs = {"slurm": {"version": release}}
    reconciled(fleet, outputs, model(rack("leaf", "n[1-5]")))
    with slurmctld(fleet, tmp_path / "slurm", partitions=HIDDEN, release=release) as slurm:
        assert slurm.run("scontrol", "delete", "PartitionName=all").returncode == 0
        assert slurm.run("sinfo", "--all", "--noheader", "--format=%N").stdout in ("n[1-5]\n", "n[1-5,8-9]\n")
        for program in ("sinfo", "scontrol"):
            slurm.put_on_path(monkeypatch, program)
        declare(fleet, outputs, model(rack("leaf", "n[1-12]")), inventory={"source": "slurm", **options})
        report = fleet.report("reconcile")
    assert set(fleet.paths()) - {*report["nodes"]["held"]} == nodes
    assert report["findings"] == []


@pytest.mark.parametrize("command", [["sinfo", "--all", "--format=%N %R"], ["scontrol", "-o", "show", "partitions"]])
def test_a_partition_with_no_nodes_gets_a_flat_topology(fleet, tmp_path, release, command):
    racks = model(rack("leaf", "n[1-2]"))
    reconciled(fleet, {"slurm": {"version": release}}, racks)
    with slurmctld(fleet, tmp_path / "slurm", partitions="PartitionName=spare\n", release=release) as slurm:
        named = {"all": {"partition": "all", "clusterDefault": True}, "spare": {"partition": "spare"}}
        inventory = {"source": "slurm", "command": [*slurm.command(command[0]), *command[1:]]}
        reconciled(fleet, {"slurm": {"topologies": named}}, racks, inventory=inventory)
    assert {name: item.kind for name, item in topologies(fleet).items()} == {"all": "tree", "spare": "flat"}
