"""Takes a dump through discovery and health, with no Git and no rendering, so that a test can try thousands."""

import json
from datetime import UTC, datetime
from functools import cache

from gitopsgen.declaration import parse_cluster
from gitopsgen.discovery import discover
from gitopsgen.health import check_health
from gitopsgen.model.lock import Lock
from gitopsgen.model.topology import Topology
from gitopsgen.settle import Forget, settle

DAY_AFTER_THE_SCAN = datetime(2026, 1, 2, tzinfo=UTC)


class Site:
    def __init__(self, root):
        self.root, self.approved = root, Topology.from_lock(Lock())
        (root / "clusters/demo").mkdir(parents=True)

    def approve(self, dump):
        cluster, observed = self._discover([dump], None, {}, {})
        self.approved = settle(cluster, self.approved, observed, Forget()).topology

    def report(self, *dumps, nodes=None, health=None, now=DAY_AFTER_THE_SCAN, **options):
        """Each dump is a fabric, its text or a file, and is a source of its own."""
        return check_health(*self._discover(dumps, nodes, health, options), self.approved, now, self.root)

    def faults(self, *dumps, **options):
        """By id. Every rule must have run."""
        report = self.report(*dumps, **options)
        assert report.cannot_judge is None
        faults = [fault for fault in report.faults if fault.kind != "old-scan"]
        assert len({fault.id for fault in faults}) == len(faults)
        return {fault.id: fault for fault in faults}

    def _discover(self, dumps, nodes, health, options):
        sources = []
        for number, dump in enumerate(dumps):
            if not hasattr(dump, "read_text"):
                text, dump = dump if isinstance(dump, str) else dump.dump(), f"dump{number or ''}.txt"
                (self.root / "clusters/demo" / dump).write_text(text)
            sources.append({"source": "infiniband", "file": dump, **options})
        spec = {"discovery": sources, "outputs": {"slurm": {}}, "health": health or {}}
        if nodes:
            spec["inventory"] = {"nodes": nodes}
        cluster = _cluster(json.dumps(spec, default=str))
        return cluster, discover(cluster, self.root, self.approved)


@cache
def _cluster(spec):
    return parse_cluster(f"apiVersion: gitopsgen/v1\nkind: Cluster\nmetadata: {{name: demo}}\nspec: {spec}\n", "demo")


def port_to(fabric, name, peer):
    return next(port for port, (other, _) in fabric.devices[name].ports.items() if other is fabric.devices[peer])


def cut(fabric, name, *peers):
    for peer in peers:
        fabric.unplug(fabric.devices[name], port_to(fabric, name, peer))


def swap(fabric, one, other):
    """Two adapters trade their switch ports."""
    one, other = fabric.devices[one], fabric.devices[other]
    one.ports[1], other.ports[1] = other.ports[1], one.ports[1]
    for adapter in (one, other):
        switch, port = adapter.ports[1]
        switch.ports[port] = (adapter, 1)
