"""`sync slurm` and its systemd units, against the real slurmctld."""

import os
import re
import shlex
import signal
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from gitopsgen.commands.sync.installation import RECORD
from gitopsgen.formats import hostlist
from tests.support.racks import model, rack, reconciled
from tests.support.shared import PROJECT
from tests.support.slurm_files import blocks
from tests.support.slurmctld import CURRENT, OLD, RELEASES, slurmctld

pytestmark = pytest.mark.real

BEFORE = model(rack("leaf-1", "n[1,3,5,7]", "a"), rack("leaf-2", "n[2,4,6,8]", "b"))
AFTER = model(rack("leaf-1", "n[2,3,5,7]", "a"), rack("leaf-2", "n[1,4,6,8]", "b"))
OLD_RACK, NEW_RACK = "n[1,3,5,7]", "n[1,4,6,8]"
TREE = {"slurm": {}}
NAMED = {
    "slurm": {
        "topologies": {"nvl": {"plugin": "topology/block"}, "rest": {"plugin": "topology/flat", "clusterDefault": True}}
    }
}
# Clients load this, so only slurmctld objects. Someone has saved it, and nobody has reconfigured yet.
FATAL = "PartitionName=typo Nodes=nowhere\n"
COUNTING = '[ "$1" = reconfigure ] && echo >>reconfigures'

each_release = pytest.mark.parametrize("release", RELEASES)


@pytest.fixture
def behind(fleet, tmp_path, monkeypatch):
    """A running Slurm that is one commit behind. `once` is shell code that runs on the first reconfigure."""

    @contextmanager
    def running(first=TREE, then=TREE, once=":", **options):
        reconciled(fleet, first, BEFORE)
        with slurmctld(fleet, tmp_path / "slurm", partitions="MessageTimeout=2\nMaxNodeCount=20\n", **options) as slurm:
            slurm.put_on_path(monkeypatch, before=f'{COUNTING} && [ "$(wc -l <reconfigures)" = 1 ] && {{ {once}; }}')
            (slurm.folder / "reconfigures").touch()
            reconciled(fleet, then, AFTER)
            yield slurm

    return running


def sync(fleet, *flags, status=0):
    return fleet.report("sync", "slurm", "demo", *flags, status=status)


def sync_process(fleet):
    command = [sys.executable, "-m", "gitopsgen", "sync", "slurm", "demo", "--repo", fleet.root]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def rack_of_n1(slurm, *topology):
    return next(hostlist.fold(unit.nodes) for unit in slurm.topology(*topology).units if "n1" in unit.nodes)


def reconfigures(slurm):
    return (slurm.folder / "reconfigures").read_text().count("\n")


def append(slurm, text):
    with (slurm.folder / "slurm.conf").open("a") as conf:
        conf.write(text)


def installed(slurm):
    return {file.name: file.read_text() for file in slurm.folder.glob("topology.*")}


@each_release
@pytest.mark.parametrize("daemon", [False, True])
def test_a_commit_reaches_slurmctld_and_a_second_run_does_not_reconfigure(fleet, behind, release, daemon):
    with behind(release=release, daemon=daemon) as slurm:
        file = slurm.folder / "topology.conf"
        os.chown(file, 1234, 5678)
        file.chmod(0o640)
        assert (sync(fleet, "--dry-run")["result"], rack_of_n1(slurm)) == ("would-install", OLD_RACK)
        report = sync(fleet)
        assert (report["result"], report["notes"], rack_of_n1(slurm)) == ("installed", [], NEW_RACK)
        assert (file.stat().st_uid, file.stat().st_gid, stat.S_IMODE(file.stat().st_mode)) == (1234, 5678, 0o640)
        assert (sync(fleet)["result"], reconfigures(slurm)) == ("unchanged", 1)
        fleet.run("verify")


@each_release
def test_slurm_itself_names_its_slurm_conf(fleet, behind, monkeypatch, release):
    with behind(release=release) as slurm:
        # As if this path had been compiled in.
        slurm.put_on_path(monkeypatch, before='export SLURM_CONF="$PWD/slurm.conf"')
        monkeypatch.delenv("SLURM_CONF")
        monkeypatch.setattr("gitopsgen.commands.sync.USUAL_SLURM_CONF", slurm.folder / "none")
        assert sync(fleet)["file"] == str(slurm.folder / "topology.conf")


@each_release
def test_nodes_that_only_one_side_knows_are_warnings(fleet, behind, release):
    with behind(release=release) as slurm:
        reconciled(fleet, TREE, model(*AFTER["blocks"], rack("leaf-3", "new[1-2]")))
        assert slurm.run("scontrol", "create", "NodeName=login", "State=FUTURE").returncode == 0
        assert [note.partition(":")[0] for note in sync(fleet)["notes"]] == ["new[1-2]", "login"]
        assert sync(fleet)["result"] == "unchanged"


@pytest.mark.parametrize(("outputs", "what"), [(blocks(), "topology/block"), (NAMED, "a topology.yaml")])
def test_the_old_release_is_refused_what_it_cannot_load(fleet, behind, outputs, what):
    with behind(then=outputs, release=OLD) as slurm:
        assert f"Slurm 22.05 cannot load {what}" in sync(fleet, status=1)["errors"][0]
        assert (reconfigures(slurm), rack_of_n1(slurm)) == (0, OLD_RACK)


def test_a_site_goes_from_a_tree_to_blocks_to_a_yaml_file_and_back(fleet, behind):
    with behind(then=blocks(), daemon=True) as slurm:
        assert "TopologyPlugin is topology/tree" in sync(fleet, status=1)["errors"][0]
        append(slurm, "TopologyPlugin=topology/block\n")
        sync(fleet)
        assert (slurm.topology().kind, rack_of_n1(slurm)) == ("block", NEW_RACK)

        reconciled(fleet, NAMED, BEFORE)
        conf = (slurm.folder / "slurm.conf").read_text()
        append(slurm, "PartitionName=racks Nodes=ALL Topology=nvl\n")
        assert "Slurm ignores it" in sync(fleet)["notes"][0]
        assert (rack_of_n1(slurm, "nvl"), sync(fleet)["result"]) == (OLD_RACK, "unchanged")

        reconciled(fleet, blocks(), AFTER)
        partition, hidden, _ = sync(fleet, status=1)["errors"]
        assert ("partition racks has Topology=nvl" in partition, "would hide" in hidden) == (True, True)
        (slurm.folder / "slurm.conf").write_text(conf + FATAL)
        before = installed(slurm)
        assert (sync(fleet, "--remove-yaml", status=1)["slurm"], installed(slurm)) == ("previous", before)
        (slurm.folder / "slurm.conf").write_text(conf)
        sync(fleet, "--remove-yaml")
        assert (list(installed(slurm)), rack_of_n1(slurm)) == (["topology.conf"], NEW_RACK)


@pytest.mark.parametrize("state", ["CLOUD", "FUTURE"])
def test_a_block_that_a_dynamic_node_names_is_not_taken_away(fleet, behind, state):
    with behind(blocks(), blocks(), plugin="topology/block") as slurm:
        assert slurm.run("scontrol", "create", "NodeName=d1", f"State={state}", "Topology=default:b").returncode == 0
        assert [sync(fleet)["result"] for _ in range(2)] == ["installed", "unchanged"]
        reconciled(fleet, blocks(), AFTER, overrides=[{"domain": "b", "rename": "c", "reason": "new label"}])
        assert "d1 has Topology=default:b" in sync(fleet, status=1)["errors"][0]
        assert (reconfigures(slurm), slurm.is_up()) == (1, True)


def test_after_a_reconfigure_that_fails_slurm_runs_on_as_before(fleet, behind):
    with behind(daemon=True) as slurm:
        before = installed(slurm)
        append(slurm, FATAL)
        report = sync(fleet, status=1)
        assert "the reconfigure failed" in report["errors"][0]
        assert (report["result"], report["slurm"], installed(slurm)) == ("failed", "previous", before)
        assert (rack_of_n1(slurm), reconfigures(slurm)) == (OLD_RACK, 1)


@each_release
def test_a_slurmctld_that_dies_of_the_file_can_start_again_on_the_old_one(fleet, behind, release):
    """The checks stop every such file that we know of, so here slurmctld alone gets to see the damage."""
    damage = "cp topology.conf whole; echo nonsense >>topology.conf; real reconfigure; status=$?"
    with behind(
        once=f"{damage}; real ping >/dev/null; cat whole >topology.conf; exit $status", release=release
    ) as slurm:
        before = installed(slurm)
        report = sync(fleet, "--timeout=1", status=1)
        # 26.05 says that the reconfigure worked.
        assert ("did not answer" if release == CURRENT else "reconfigure failed") in report["errors"][0]
        assert (report["slurm"], installed(slurm), slurm.is_up()) == ("down", before, False)
        assert "slurmctld is DOWN" in report["errors"][-1]
        assert "does not answer" in sync(fleet, status=1)["errors"][0]

        slurm.start()
        assert "has failed before" in sync(fleet, "--no-retry", status=1)["errors"][0]
        assert rack_of_n1(slurm) == OLD_RACK
        sync(fleet)
        assert rack_of_n1(slurm) == NEW_RACK


@each_release
def test_a_topology_that_reads_back_differently_is_replaced_by_the_old_one(fleet, behind, release):
    other = "cp topology.conf whole; echo 'SwitchName=x Nodes=n[1-8]' >topology.conf; real reconfigure"
    with behind(once=f"{other}; real ping >/dev/null; cat whole >topology.conf; exit", release=release) as slurm:
        before = installed(slurm)
        report = sync(fleet, status=1)
        assert "differs from Git's" in report["errors"][0]
        assert (report["slurm"], installed(slurm)) == ("previous", before)
        assert (rack_of_n1(slurm), reconfigures(slurm)) == (OLD_RACK, 2)


@each_release
@pytest.mark.parametrize("first", [":", "real reconfigure"], ids=["before-the-reconfigure", "after-it"])
def test_the_run_after_a_kill_finishes_the_work(fleet, behind, release, first):
    with behind(once=f"{first}; kill -KILL $PPID; exit", release=release) as slurm:
        assert sync_process(fleet).returncode == -signal.SIGKILL
        assert installed(slurm) == {"topology.conf": fleet.rendered("slurm/topology.conf")}
        report = sync(fleet, "--no-retry")
        assert (report["result"], rack_of_n1(slurm)) == ("installed", NEW_RACK)
        assert ("did not finish" in report["notes"][0], (slurm.folder / RECORD).exists()) == (True, False)


@each_release
def test_the_run_after_a_kill_undoes_the_work_if_slurmctld_has_died(fleet, behind, release):
    with behind(once="real reconfigure; kill -KILL $PPID; exit", release=release) as slurm:
        before = installed(slurm)
        append(slurm, FATAL)
        assert sync_process(fleet).returncode == -signal.SIGKILL
        report = sync(fleet, status=1)
        assert (report["result"], report["slurm"], installed(slurm)) == ("failed", "down", before)


def test_the_run_after_a_kill_follows_a_revert(fleet, behind):
    with behind(once="real reconfigure; kill -KILL $PPID; exit") as slurm:
        sync_process(fleet)
        assert rack_of_n1(slurm) == NEW_RACK
        fleet.git("revert", "--no-edit", "HEAD")
        assert (sync(fleet)["result"], rack_of_n1(slurm)) == ("reloaded", OLD_RACK)


def test_a_stop_halfway_is_undone_at_once(fleet, behind):
    with behind(once="real reconfigure; kill -TERM $PPID; exit") as slurm:
        before, done = installed(slurm), sync_process(fleet)
        assert (done.returncode, "interrupted" in done.stderr) == (1, True)
        assert (installed(slurm), rack_of_n1(slurm)) == (before, OLD_RACK)
        assert sync(fleet, "--no-retry")["result"] == "installed"


UNIT = "gitopsgen-sync-slurm@"


def test_systemd_accepts_the_units(tmp_path):
    for file in (PROJECT / "systemd").iterdir():
        # systemd wants the program to exist, and looks for it only in the system's own folders.
        program = Path(sys.executable).with_name("gitopsgen")
        (tmp_path / file.name).write_text(file.read_text().replace("=gitopsgen ", f"={program} "))
    command = ["systemd-analyze", "verify", *(tmp_path / f"{UNIT}my-pod.{kind}" for kind in ("service", "timer"))]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_the_services_commands_pull_and_sync(fleet, behind, tmp_path):
    clone = tmp_path / "clone"
    with behind() as slurm:
        fleet.git("clone", ".", clone)
        fleet.git("-C", clone, "reset", "--hard", "HEAD~")
        for line in re.findall(r"^ExecStart\w*=(.*)", (PROJECT / f"systemd/{UNIT}.service").read_text(), re.MULTILINE):
            program, *arguments = shlex.split(line.replace("${FLEET}", str(clone)).replace("%i", "demo"))
            command = [sys.executable, "-m", program] if program == "gitopsgen" else [program]
            subprocess.run([*command, *arguments], check=True)
        assert rack_of_n1(slurm) == NEW_RACK


@each_release
def test_a_typo_in_slurm_conf_is_named_and_not_taken_for_a_dead_slurmctld(fleet, behind, release):
    with behind(release=release) as slurm:
        before = installed(slurm)
        append(slurm, "Bogus=1\n")
        report = sync(fleet, status=1)
        assert (report["result"], report["slurm"], installed(slurm)) == ("refused", None, before)
        assert "unrecognized key: Bogus" in report["errors"][0]
