"""The real slurmctld, in network, host name and process namespaces that end with it. It needs root."""

import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager

from gitopsgen.formats import slurm_topology

_PATH = f"{os.environ['PATH']}:/usr/sbin"
_CONF = """\
ClusterName=check
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
SlurmUser=root
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/pid
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdTimeout=0
TopologyPlugin={plugin}
PartitionName=all Nodes=ALL Default=YES
"""
# slurmctld binds whatever its host name resolves to, and getaddrinfo wants an address besides 127.0.0.1.
_START = """
set -e
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo
touch "$1"
exec slurmctld -D -c -i
"""


def _program(name):
    found = shutil.which(name, path=_PATH)
    assert found, f"{name} is missing; see docs/testing.md"
    return found


def release():
    """Such as `22.05`."""
    printed = subprocess.run([_program("slurmctld"), "-V"], capture_output=True, text=True, check=True).stdout
    return re.search(r"\d\d\.\d\d", printed)[0]


class Slurm:
    def __init__(self, pid, folder):
        self.folder = folder
        self._enter = [_program("nsenter"), f"--target={pid}", "--net", "--uts"]

    def command(self, program):
        """The arguments that run a client beside the controller."""
        return [*self._enter, "env", f"SLURM_CONF={self.folder}/slurm.conf", _program(program)]

    def run(self, program, *arguments):
        command = [*self.command(program), *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=60, cwd=self.folder)

    def log(self):
        return (self.folder / "log").read_text()

    def topology(self, *name):
        shown = self.run("scontrol", "show", "topology", *name)
        assert shown.returncode == 0, shown.stderr
        return slurm_topology.parse_conf(shown.stdout, "scontrol", from_people=True)

    def placement(self, *options):
        """The hostlist that a job would get, or None if it would get none."""
        found = re.search(r"on nodes (\S+)", self.run("sbatch", "--test-only", *options, "--wrap", "true").stderr)
        return found and found[1]


@contextmanager
def slurmctld(fleet, folder, plugin="topology/tree", partitions=""):
    """Runs on a copy of the cluster's rendered file, with every node of its lock idle."""
    for name in ("ip", "hostname"):
        _program(name)
    shutil.copytree(fleet.root / "clusters/demo/rendered/slurm", folder)
    nodes = "".join(
        f"NodeName={node} NodeAddr=127.0.0.1 Port={20000 + index} CPUs=1 State=IDLE\n"
        for index, node in enumerate(fleet.topology().discovered)
    )
    (folder / "slurm.conf").write_text(nodes + _CONF.format(folder=folder, plugin=plugin) + partitions)
    isolated = [_program("unshare"), "--net", "--uts", "--pid", "--fork", "--kill-child"]
    environment = os.environ | {"PATH": _PATH, "SLURM_CONF": str(folder / "slurm.conf")}
    with (folder / "log").open("w") as log:
        command = [*isolated, "sh", "-c", _START, "start", folder / "isolated"]
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log, cwd=folder)
    try:
        slurm, deadline = Slurm(process.pid, folder), time.monotonic() + 60
        # A client that entered too early would be in the machine's own network.
        while not (folder / "isolated").exists() or "is UP" not in slurm.run("scontrol", "ping").stdout:
            assert process.poll() is None, slurm.log()
            assert time.monotonic() < deadline, slurm.log()
            time.sleep(0.05)
        yield slurm
    finally:
        process.kill()
        process.wait()
