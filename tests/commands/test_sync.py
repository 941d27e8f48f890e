"""`sync slurm` against a stand-in scontrol. tests/real/test_slurm_sync.py has the real slurmctld."""

import itertools
import os
import stat
import subprocess
import sys
import time

import pytest

from gitopsgen.commands import sync as sync_module
from gitopsgen.commands.sync.installation import RECORD
from tests.support.racks import model, rack, reconciled
from tests.support.slurm_files import blocks

RACKS = model(rack("a", "n[1-2]", "d1"), rack("b", "n[3-4]", "d2"), top=["a", "b"])
OLD = "# by hand\nSwitchName=all Nodes=n[1-4]\n"
CONF = "TopologyPlugin=topology/tree\nInclude nodes.conf\n"
NAMED = {"slurm": {"topologies": {"near": {}}}}
RENDERED = "clusters/demo/rendered/slurm/topology.conf"
# It loads topology.conf on a reconfigure. A test adds its own cases in the file `first`.
SCONTROL = """\
#!/bin/sh
cd "$(dirname "$0")"
echo "$*" >>calls
. ./first
case "$*" in
--version) echo slurm 26.05.1 ;;
ping) echo "Slurmctld(primary) at head is UP" ;;
reconfigure) cp "$(dirname "$SLURM_CONF")/topology.conf" loaded ;;
"show topology") cat loaded ;;
esac
"""


class Controller:
    def __init__(self, fleet, folder):
        self.fleet, self.etc, self.bin = fleet, folder / "etc", folder / "bin"
        self.file = self.etc / "topology.conf"
        self.etc.mkdir()
        self.bin.mkdir()
        self.write({"slurm.conf": CONF, "nodes.conf": "NodeName=n[1-4]\n", "topology.conf": OLD})
        for name, text in {"scontrol": SCONTROL, "loaded": OLD, "first": "", "calls": ""}.items():
            (self.bin / name).write_text(text)
        (self.bin / "scontrol").chmod(0o755)

    def write(self, files):
        for name, text in files.items():
            (self.etc / name).write_text(text)

    def on(self, request, script):
        (self.bin / "first").write_text(f'if [ "$*" = "{request}" ]; then {script}; fi\n')

    def reconfigures(self):
        return (self.bin / "calls").read_text().splitlines().count("reconfigure")

    def sync(self, *flags, status=0):
        return self.fleet.run("sync", "slurm", "demo", "--timeout=0", *flags, status=status)

    def report(self, *flags, status=0):
        return self.fleet.report("sync", "slurm", "demo", "--timeout=0", *flags, status=status)

    def untouched_by(self, *flags, status):
        before = {file: file.read_bytes() for file in self.etc.iterdir()}, self.reconfigures()
        result = self.sync(*flags, status=status)
        assert ({file: file.read_bytes() for file in self.etc.iterdir()}, self.reconfigures()) == before
        return result

    def refusal(self, *flags):
        said = self.untouched_by(*flags, status=1).stderr
        assert said.endswith("Nothing was changed.\n")
        return said

    def process(self):
        command = [sys.executable, "-m", "gitopsgen", "sync", "slurm", "demo", "--repo", self.fleet.root]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@pytest.fixture
def controller(fleet, tmp_path, monkeypatch):
    reconciled(fleet, {"slurm": {}}, RACKS)
    made = Controller(fleet, tmp_path)
    monkeypatch.setenv("PATH", str(made.bin), prepend=os.pathsep)
    monkeypatch.setenv("SLURM_CONF", str(made.etc / "slurm.conf"))
    return made


def test_the_file_is_installed_once_with_the_old_ones_mode_and_the_old_one_is_kept(fleet, controller):
    controller.file.chmod(0o640)
    report = controller.report()
    assert (report["result"], report["slurm"], report["commit"]) == (
        "installed",
        "committed",
        fleet.git("rev-parse", "@"),
    )
    assert controller.file.read_text() == fleet.rendered("slurm/topology.conf")
    assert stat.S_IMODE(controller.file.stat().st_mode) == 0o640
    assert (controller.etc / ".topology.conf.previous").read_text() == OLD
    assert "no change" in controller.untouched_by(status=0).stdout


def test_a_dry_run_shows_the_difference_and_changes_nothing(controller):
    lines = controller.untouched_by("--dry-run", status=0).stdout.splitlines()
    assert {"-SwitchName=all Nodes=n[1-4]", "+SwitchName=a Nodes=n[1-2]"} <= set(lines)
    assert lines[-1].startswith("demo: would install")


@pytest.mark.parametrize(
    ("outputs", "files", "cause"),
    [
        (blocks(), {}, "slurm.conf:1: TopologyPlugin is topology/tree, but Git has a block topology"),
        (None, {"slurm.conf": "Include nodes.conf\n"}, "TopologyPlugin is not set"),
        (None, {"nodes.conf": "NodeName=n1\nTopologyPlugin=topology/none"}, "nodes.conf:2: TopologyPlugin is"),
        (
            None,
            {"nodes.conf": "NodeName=n1\nPartitionName=p Topology=nvl"},
            "nodes.conf:2: partition p has Topology=nvl",
        ),
        (NAMED, {"nodes.conf": "NodeName=n1\nPartitionName=p Topology=naer"}, 'did you mean "near"'),
        (NAMED, {"nodes.conf": "NodeName=n[1-4] Topology=near:gone:a"}, "n[1-4] has Topology=near:gone:a"),
        (None, {"topology.yaml": "- {topology: x, flat: true}\n"}, "topology.yaml would hide the topology.conf"),
        (None, {"nodes.conf": "NodeName=n[01-04]"}, "no node in common: Git has n[1-4], and Slurm has n[01-04]"),
        (None, {"nodes.conf": ""}, "Slurm has no nodes"),
        (None, {"nodes.conf": "Include gone.conf"}, "gone.conf: cannot read it"),
        (None, {RECORD: "{"}, "is damaged"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_with_its_cause(fleet, controller, outputs, files, cause):
    if outputs:
        reconciled(fleet, outputs, RACKS)
    controller.write(files)
    assert cause in controller.refusal()
    assert cause in controller.refusal("--dry-run")


@pytest.mark.parametrize(
    ("outputs", "question", "answer", "cause"),
    [
        (blocks(), "--version", "slurm 23.02.7", "Slurm 23.02 cannot load topology/block"),
        (NAMED, "show config", "SLURM_VERSION = 24.11.5", "Slurm 24.11 cannot load a topology.yaml"),
        (None, "ping", "Slurmctld(primary) at a is DOWN\nSlurmctld(backup) at b is UP", "slurmctld does not answer"),
        (None, "show config", "SLURM_CONF = $PWD/loaded", "slurmctld runs on"),
        (None, "show nodes", "NodeName=n1 Arch=x\n   Topology=default:all", "n1 has Topology=default:all"),
    ],
)
def test_a_slurm_that_could_not_take_the_file_is_refused(fleet, controller, outputs, question, answer, cause):
    if outputs:
        reconciled(fleet, outputs, RACKS)
    controller.on(question, f'echo "{answer}"; exit')
    assert cause in controller.refusal()


def test_a_backup_controller_that_is_down_does_not_matter(controller):
    controller.on("ping", 'echo "Slurmctld(primary) at a is UP\nSlurmctld(backup) at b is DOWN"; exit 1')
    controller.sync()


def test_nodes_that_only_one_side_knows_are_warnings(controller):
    controller.write({"nodes.conf": "NodeName=n[2-5]"})
    notes = controller.report()["notes"]
    assert [note.partition(", but")[0] for note in notes] == ["n1: in Git", "n5: in Slurm"]


def test_only_what_is_committed_is_installed(fleet, controller):
    committed = fleet.rendered("slurm/topology.conf")
    fleet.write(RENDERED, "SwitchName=edited Nodes=n1\n")
    fleet.git("add", RENDERED)
    assert "not committed" in controller.sync().stderr
    assert controller.file.read_text() == committed


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no switch or block"), ("SwitchName=a Switches=b\n", "no line defines"), ("Include x\n", "Include is not")],
)
def test_a_committed_file_that_would_stop_slurmctld_is_refused(fleet, controller, text, cause):
    fleet.write(RENDERED, text)
    fleet.git("commit", "-am", "By hand")
    assert cause in controller.refusal()


def test_a_commit_with_a_link_or_no_file_or_no_such_cluster_is_refused(fleet, controller):
    assert 'did you mean "demo"' in fleet.run("sync", "slurm", "dmeo", status=1).stderr
    (fleet.root / RENDERED).unlink()
    (fleet.root / RENDERED).symlink_to(controller.etc / "nodes.conf")
    fleet.git("commit", "-am", "A link")
    assert "it is a link" in controller.refusal()
    fleet.git("rm", "-q", RENDERED)
    fleet.git("commit", "-m", "No file")
    assert "no topology file" in controller.refusal()


def test_no_command_of_the_repository_runs(fleet, controller, tmp_path, monkeypatch):
    reconciled(fleet, {"slurm": {"scontrol": ["sh", "-c", f"touch {tmp_path}/ran"]}}, RACKS)
    for path in ("scontrol", "clusters/demo/scontrol"):
        fleet.write(path, f"#!/bin/sh\ntouch {tmp_path}/ran\n")
        (fleet.root / path).chmod(0o755)
    fleet.git("add", ".")
    fleet.git("commit", "-m", "Commands")
    monkeypatch.chdir(fleet.root)
    monkeypatch.setenv("PATH", ".", prepend=os.pathsep)
    assert controller.report()["result"] == "installed"
    assert not (tmp_path / "ran").exists()


def test_slurm_conf_comes_from_the_flag_the_environment_slurm_itself_or_the_usual_place(controller, monkeypatch):
    conf = controller.etc / "slurm.conf"
    monkeypatch.setenv("SLURM_CONF", str(controller.etc / "gone"))
    assert "gone: there is no slurm.conf" in controller.refusal()
    monkeypatch.chdir(controller.etc)
    assert controller.report("--slurm-conf", "slurm.conf")["result"] == "installed"
    monkeypatch.delenv("SLURM_CONF")
    monkeypatch.setattr(sync_module, "USUAL_SLURM_CONF", conf)
    assert controller.report()["file"] == str(controller.file)
    monkeypatch.setattr(sync_module, "USUAL_SLURM_CONF", controller.etc / "gone")
    controller.on("show config", f"echo 'SLURM_CONF     = {conf}'")
    assert controller.report()["file"] == str(controller.file)


def test_a_link_stays_and_the_file_behind_it_changes_or_is_put_back(fleet, controller, tmp_path):
    shared = controller.file.rename(tmp_path / "shared.conf")
    controller.file.symlink_to("../shared.conf")
    controller.on("reconfigure", "exit 1")
    controller.sync(status=1)
    assert (controller.file.is_symlink(), shared.read_text()) == (True, OLD)
    controller.on("reconfigure", ":")
    controller.sync()
    assert (controller.file.is_symlink(), shared.read_text()) == (True, fleet.rendered("slurm/topology.conf"))


def test_a_link_into_the_clone_is_refused(fleet, controller):
    controller.file.unlink()
    controller.file.symlink_to(fleet.root / RENDERED)
    assert "a link into this clone" in controller.refusal()


def test_a_first_file_is_as_readable_as_slurm_conf_and_goes_again_on_a_failure(controller):
    controller.file.unlink()
    (controller.etc / "slurm.conf").chmod(0o604)
    controller.on("reconfigure", "echo 'slurm_reconfigure error: Invalid user id' >&2; exit 0")
    said = controller.sync(status=1).stderr
    assert ["Invalid user id" in said, "removed again" in said, controller.file.exists()] == [True, True, False]
    controller.on("reconfigure", ":")
    controller.sync()
    assert stat.S_IMODE(controller.file.stat().st_mode) == 0o604


def test_a_file_that_was_copied_but_never_loaded_is_loaded(fleet, controller):
    controller.file.write_text(fleet.rendered("slurm/topology.conf"))
    assert "would reconfigure" in controller.untouched_by("--dry-run", status=0).stdout
    assert (controller.report()["result"], controller.reconfigures()) == ("reloaded", 1)


def test_the_old_file_is_not_loaded_again_if_slurm_conf_no_longer_suits_it(fleet, controller):
    reconciled(fleet, blocks(), RACKS)
    controller.write({"slurm.conf": CONF.replace("tree", "block")})
    controller.on("reconfigure", "echo 'BlockName=wrong Nodes=n1' >loaded; exit")
    report = controller.report(status=1)
    assert (report["slurm"], controller.reconfigures(), controller.file.read_text()) == ("other", 1, OLD)
    assert "may not suit" in report["errors"][-1]


def test_with_no_retry_a_failed_file_waits_for_a_change(controller):
    controller.on("reconfigure", "echo no good >&2; exit 1")
    controller.sync(status=1)
    controller.on("reconfigure", ":")
    assert "no good" in controller.refusal("--no-retry")
    controller.write({"nodes.conf": "NodeName=n[1-4] CPUs=2"})
    controller.sync("--no-retry")
    assert not (controller.etc / RECORD).exists()


def test_a_full_disk_leaves_the_old_file(controller, monkeypatch):
    real, calls = os.fsync, []

    def fsync(descriptor):
        # The old file's copy and the record fit. The new file does not.
        calls.extend([descriptor] if stat.S_ISREG(os.fstat(descriptor).st_mode) else [])
        if len(calls) > 2:
            raise OSError(28, "No space left on device")
        real(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)
    assert "topology.conf: cannot change it: No space left" in controller.sync(status=1).stderr
    assert (controller.file.read_text(), controller.reconfigures()) == (OLD, 0)
    monkeypatch.setattr(os, "fsync", real)
    assert controller.report("--no-retry")["result"] == "installed"


@pytest.mark.parametrize("reconfigure", [":", "exit 1"])
@pytest.mark.slow
def test_after_a_crash_at_any_write_the_next_run_ends_with_all_new_or_all_old(
    fleet, controller, monkeypatch, reconfigure
):
    old = {"topology.conf": OLD, "topology.yaml": "- {topology: x, flat: true}\n"}
    new = {"topology.conf": fleet.rendered("slurm/topology.conf")}
    controller.on("reconfigure", reconfigure)
    for step in itertools.count():
        controller.write(old)
        (controller.bin / "loaded").write_text(OLD)
        writes = itertools.count()
        monkeypatch.setattr(os, "fsync", lambda _, writes=writes, step=step: next(writes) == step and sys.exit(9))
        if controller.sync("--remove-yaml", status=None).exit_code != 9:
            break
        controller.sync("--remove-yaml", status=int(reconfigure != ":"))
        found = {file.name: file.read_text() for file in controller.etc.glob("topology.*")}
        assert found == (new if reconfigure == ":" else old)
    assert step >= 10


def test_a_second_sync_waits_for_the_first_and_then_has_nothing_to_do(controller):
    controller.on("reconfigure", "while [ ! -e go ]; do sleep 0.02; done")
    with controller.process() as first:
        try:
            while not controller.reconfigures():
                assert first.poll() is None
                time.sleep(0.02)
            second = controller.process()
            waiting = second.stderr.readline()
        finally:
            (controller.bin / "go").touch()
        assert "installed" in first.communicate()[0]
    assert "no change" in second.communicate()[0]
    assert ("waiting" in waiting, controller.reconfigures()) == (True, 1)


def test_a_file_that_a_person_mended_after_a_kill_is_not_overwritten_with_the_old_one(controller):
    controller.on("reconfigure", "kill -KILL $PPID; exit")
    controller.process().communicate()
    assert "did not finish" in controller.untouched_by("--dry-run", status=0).stderr
    controller.write({"topology.conf": "SwitchName=mended Nodes=n[1-4]\n", "nodes.conf": "NodeName=other"})
    assert "Someone else has changed" in controller.sync(status=1).stderr
    assert "mended" in controller.file.read_text()


def test_a_fleet_in_a_subfolder_installs_its_own_file(fleet, controller):
    controller.fleet = inner = fleet.subfolder("infra/topology")
    reconciled(inner, {"slurm": {}}, model(rack("x", "n[1-4]")))
    controller.sync()
    assert controller.file.read_text() == inner.rendered("slurm/topology.conf") != fleet.rendered("slurm/topology.conf")
