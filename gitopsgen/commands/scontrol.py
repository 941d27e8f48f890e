"""Talks to a running Slurm. scontrol often exits with 0 after a failure, so each answer is judged by its text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from gitopsgen.discovery.clients.command import run_command
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats import slurm_topology
from gitopsgen.formats.slurm_topology import NoYamlLoaded, SlurmTopology
from gitopsgen.formats.text import one_line

_BLOCK_SIZE = re.compile(r"^\s*(?:BlockName|AggregatedBlock)=.*\bBlockSize=([0-9]{1,9})", re.MULTILINE)
_NONE_LOADED = re.compile(r"^.*No topology information.*$", re.MULTILINE | re.IGNORECASE)
# Slurm quotes no name when it prints YAML, and leaves a key that has no value empty.
_NAMED_NULL = re.compile(r"(?<=: )(?:null|Null|NULL)$", re.MULTILINE)
_RELEASE = re.compile(r"\b(\d\d\.\d\d)\.\d")
_NODE_TOPOLOGY = re.compile(r"^\s+Topology=(?!\(null\))(\S+)", re.MULTILINE)


@dataclass(frozen=True)
class Loaded:
    """Slurm's topologies. Unless `is_complete`, it may have others."""

    topologies: list[SlurmTopology]
    is_complete: bool
    from_yaml: bool = False


def parse_shown(text: str, name: str) -> Loaded:
    """The output of `scontrol show topology` or of `scontrol show topoconf`."""
    shown = slurm_topology.parse(_NAMED_NULL.sub(r"'\g<0>'", _NONE_LOADED.sub("", text)), name)
    if sizes := sorted(set(map(int, _BLOCK_SIZE.findall(text)))):
        shown = [replace(shown[0], block_sizes=tuple(sizes))]
    is_yaml = slurm_topology.is_yaml(text)
    return Loaded(shown, is_yaml, is_yaml)


@dataclass(frozen=True)
class Scontrol:
    command: Sequence[str] = ("scontrol",)
    folder: Path = Path("/")
    """Where it runs. The default keeps a "." in PATH from finding a program in a repository."""
    slurm_conf: Path | None = None
    advice: str = "Put Slurm's programs on PATH."
    """For when there is no such program."""
    seconds: float = 120

    def release(self) -> str | None:
        """Such as `26.05`. It is that of the installed programs, so slurmctld need not run."""
        found = _RELEASE.search(self._run("--version", check=False)[0])
        return found[1] if found else None

    def settings(self) -> dict[str, str]:
        """What `scontrol show config` says. Empty if Slurm does not answer."""
        return dict(re.findall(r"^(\w+) *= *(.*?) *$", self._run("show", "config", check=False)[0], re.MULTILINE))

    def answers(self) -> bool:
        """The primary controller comes first. A backup that only stands by is UP too, and does not count."""
        answer, stderr = self._run("ping", check=False)
        # slurmctld may well be running, and whoever took it for down and restarted it would lose it.
        if "Unable to process configuration file" in stderr:
            raise DiscoveryError(
                f"scontrol cannot load {self.slurm_conf or 'slurm.conf'}: {one_line(stderr.splitlines()[0])[-400:]}. "
                "Mend that before slurmctld is restarted or reconfigured, since it cannot load it either."
            )
        return re.findall(r"\b(UP|DOWN)\b", answer)[:1] == ["UP"]

    def reconfigure(self) -> None:
        """Success says only that slurmctld took the request. It may still die of the new configuration."""
        if failure := re.search(r"slurm_reconfigure error.*", self._run("reconfigure")[1]):
            raise DiscoveryError(one_line(failure[0]))

    def nodes(self) -> dict[str, str]:
        """Each node's own `Topology=`, which is mostly empty. No nodes, if Slurm does not say."""
        try:
            records = re.split(r"^NodeName=(\S+)", self._run("show", "nodes")[0], flags=re.MULTILINE)
        except DiscoveryError:
            return {}
        places = (_NODE_TOPOLOGY.search(record) for record in records[2::2])
        return {name: place[1] if place else "" for name, place in zip(records[1::2], places, strict=True)}

    def loaded(self, names: Sequence[str] = ()) -> Loaded:
        """`names` are the topologies to ask for, where Slurm does not list its own."""
        try:
            listed = self._topoconf()
        except NoYamlLoaded:
            return Loaded([self._topology()], is_complete=True)
        if listed is None:
            asked = [replace(self._topology(name), name=name) for name in names]
            return Loaded(asked or [self._topology()], is_complete=False, from_yaml=bool(names))
        # topoconf echoes the file. `show topology` has what Slurm made of it.
        found = [replace(item, units=self._topology(item.name).units) if item.units else item for item in listed]
        return Loaded(found, is_complete=True, from_yaml=True)

    def _topoconf(self) -> list[SlurmTopology] | None:
        """None for no answer, as when slurmctld is down or a site's wrapper passes only some questions on."""
        answer = stderr = ""
        with suppress(DiscoveryError):
            answer, stderr = self._run("show", "topoconf", check=False)
        if "invalid entity" in stderr + answer:
            raise NoYamlLoaded("this Slurm is older than topology.yaml")
        return parse_shown(answer, "output of scontrol").topologies if slurm_topology.is_yaml(answer) else None

    def _topology(self, *name: str) -> SlurmTopology:
        answer, stderr = self._run("show", "topology", *name)
        complaint = _NONE_LOADED.sub("", stderr).strip()
        # scontrol exits with 0 when slurmctld is down. One that is up and has no topology still lists its nodes.
        if complaint and not answer.strip() and not self.nodes():
            raise DiscoveryError(
                f"scontrol got no answer from Slurm: {one_line(complaint.splitlines()[-1])[-400:]}. "
                "Check slurmctld with `scontrol ping`, and run again."
            )
        return parse_shown(answer, "output of scontrol").topologies[0]

    def _run(self, *arguments: str, check: bool = True) -> tuple[str, str]:
        # SLURM_TOPO_LEN cuts each line of a topology short, and SLURM_CLUSTERS sends a request to another cluster.
        env: dict[str, str | None] = {"SLURM_TOPO_LEN": None}
        if self.slurm_conf:
            env |= {"SLURM_CONF": str(self.slurm_conf), "SLURM_CLUSTERS": None}
            # Nodes that are hidden or FUTURE count too when slurmctld loads this configuration.
            env |= {"SCONTROL_ALL": "1", "SCONTROL_FUTURE": "1"}
        command = (*self.command, *arguments)
        return run_command(command, self.folder, self.seconds, "output of scontrol", self.advice, env=env, check=check)
