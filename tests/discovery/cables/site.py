"""Takes a dump through discover and settle, with no Git and no rendering, so that a test can try thousands."""

import json
from dataclasses import dataclass
from functools import cache

from gitopsgen.declaration import parse_cluster
from gitopsgen.discovery import discover
from gitopsgen.model.lock import Lock
from gitopsgen.model.lock_file import dump_lock
from gitopsgen.model.topology import Topology
from gitopsgen.settle import Forget, settle
from tests.support.fabric import partition


@dataclass
class Run:
    topology: Topology
    findings: tuple
    held: tuple

    @property
    def paths(self):
        return {node: place.path for node, place in self.topology.places.items()}

    @property
    def tree(self):
        return partition(self.paths)

    @property
    def counts(self):
        return [len(groups) for groups in self.tree]

    @property
    def lock(self):
        return dump_lock(self.topology.lock)

    def found(self, kind):
        return [finding for finding in self.findings if finding.kind == kind]


class Site:
    def __init__(self, root):
        self.root = root
        self.folder = root / "clusters/demo"
        self.folder.mkdir(parents=True)

    def run(self, dump, nodes=None, after=None, **options):
        """`dump` is a fabric, its text or a file. `after` is the run whose lock is approved."""
        if not hasattr(dump, "read_text"):
            (self.folder / "dump.txt").write_text(dump if isinstance(dump, str) else dump.dump())
            dump = "dump.txt"
        spec = {"discovery": [{"source": "infiniband", "file": dump, **options}], "outputs": {"slurm": {}}}
        if nodes:
            spec["inventory"] = {"source": "list", "nodes": list(nodes)}
        cluster = _cluster(json.dumps(spec, default=str))
        approved = after.topology if after else Topology.from_lock(Lock())
        settled = settle(cluster, approved, discover(cluster, self.root, approved), Forget())
        return Run(settled.topology, settled.findings, settled.held)


@cache
def _cluster(spec):
    return parse_cluster(f"apiVersion: gitopsgen/v1\nkind: Cluster\nmetadata: {{name: demo}}\nspec: {spec}\n", "demo")
