"""Syncs a large cluster through a real Argo CD, and prints the times and the size of each Application's status.

python -m benchmarks.argocd_sync [NODES]

It needs what `make test-real` needs, with .tools/bin on PATH.
"""

import json
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from tests.support.argocd import argocd
from tests.support.fleet import Fleet
from tests.support.racks import TIER, by_name, declare, model, rack
from tests.support.small_cluster import commit_all

RACK = 25
PATIENCE_SECONDS = 1800


@contextmanager
def timed(what):
    start = time.monotonic()
    yield
    print(f"{what}: {time.monotonic() - start:.0f} s", flush=True)


def main(count, argo, fleet):
    kube, url = argo.kube, argo.host(fleet)
    nodes = [f"gpu-{number:05}" for number in range(count)]
    leaves = {node: f"leaf-{number // RACK:03}" for number, node in enumerate(nodes)}

    names = sorted({*leaves.values()})

    def merge():
        racks = [rack(leaf, ",".join(node for node in nodes if leaves[node] == leaf)) for leaf in names]
        declare(fleet, {"nfd": {}, "nodeLabels": {}, "argocd": {"repoURL": url}}, model(*racks))
        commit_all(fleet)
        fleet.run("reconcile")
        fleet.git("push", "--quiet", "origin", "main")

    def leaf_of(node):
        return kube.api.get(f"/api/v1/nodes/{node}").json()["metadata"]["labels"][TIER.format(0)]

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(kube.add_node, nodes))
    fleet.run("init", "demo", "--source", "model", "--repo-url", url)
    merge()
    argo.register("demo")
    with timed(f"the first sync of {count:,} Nodes and their NodeFeatures"):
        kube.kubectl("apply", "--server-side", "-f", fleet.root / "bootstrap.yaml")
        for name in by_name(fleet.objects("argocd")):
            argo.wait_until_synced([name], fleet.git("rev-parse", "HEAD"), PATIENCE_SECONDS)
    assert {
        name: node["metadata"]["labels"][TIER.format(0)] for name, node in by_name(kube.get("nodes")).items()
    } == leaves
    for name, application in argo.applications().items():
        status = application["status"]
        size = len(json.dumps(status, separators=(",", ":")))
        print(f"{name}: {len(status['resources']):,} objects, {size:,} bytes of status", flush=True)
        print(f"  {status['operationState'].get('retryCount', 0)} retries")

    kube.kubectl("delete", "node", nodes[1])
    argo.wait(lambda: argo.status("demo-nodelabels-000").get("operationState", {}).get("retryCount"), "a refusal", 600)
    leaves[nodes[0]] = leaves[nodes[-1]]
    merge()
    with timed("a move, while a Node of its shard is absent"):
        # As a webhook would.
        kube.kubectl(
            "annotate", "application", "demo-nodelabels-000", "-n", "argocd", "argocd.argoproj.io/refresh=normal"
        )
        argo.wait(lambda: leaf_of(nodes[0]) == leaves[nodes[0]], "the move", PATIENCE_SECONDS)


if __name__ == "__main__":
    # Argo CD's default. Comparing thousands of objects much more often leaves a small machine no time to sync them.
    with argocd(poll_seconds=120) as running, tempfile.TemporaryDirectory() as folder:
        main(int(sys.argv[1]) if sys.argv[1:] else 3000, running, Fleet(Path(folder) / "fleet"))
