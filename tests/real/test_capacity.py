"""As many jobs start as `capacity` says, and one more does not, though enough nodes are idle."""

import json

import pytest

from gitopsgen.formats import hostlist
from tests.support.racks import DOMAIN, TIER, model, rack, reconciled
from tests.support.slurm_files import blocks
from tests.support.slurmctld import slurmctld

pytestmark = pytest.mark.real

# Domains of 5, 5, 4 and 2 nodes, two under each leaf.
RACKS = model(
    rack("leaf-1", "a[1-5]", "a"),
    rack("leaf-1", "b[1-5]", "b"),
    rack("leaf-2", "c[1-4]", "c"),
    rack("leaf-2", "d[1-2]", "d"),
)
NODES = 16


def promised(fleet, level, size, *flags):
    answer = json.loads(fleet.run("capacity", "demo", f"--job-nodes={size}", "--format=json", *flags).stdout)
    count = next(item["jobs"][str(size)] for item in answer["levels"] if item["level"] == level)
    assert count > 0
    assert answer["nodes"] - count * size >= size, "the job too many must be refused for the topology alone"
    return count


def assert_slurm_starts(slurm, count, *options):
    # An allocation needs no slurmd.
    attempts = [slurm.run("salloc", "--no-shell", "--immediate=2", *options) for _ in range(count + 1)]
    assert [done.returncode == 0 for done in attempts] == [True] * count + [False], [done.stderr for done in attempts]
    return [hostlist.expand(line) for line in slurm.run("squeue", "-h", "-t", "R", "-o", "%N").stdout.split()]


@pytest.mark.parametrize(("size", "without"), [(5, ""), (3, ""), (5, "a1")])
def test_slurm_starts_that_many_jobs_in_blocks(fleet, tmp_path, size, without):
    reconciled(fleet, blocks(blockSizes=[5]), RACKS)
    count = promised(fleet, "domain", size, f"--without={without}")
    with slurmctld(fleet, tmp_path / "slurm", "topology/block") as slurm:
        if without:
            assert not slurm.run("scontrol", "update", f"NodeName={without}", "State=DRAIN", "Reason=repair").returncode
        jobs = assert_slurm_starts(slurm, count, f"-N{size}")
    assert [len({fleet.topology().places[node].domain for node in job}) for job in jobs] == [1] * count


def test_slurm_starts_that_many_jobs_under_one_switch_each(fleet, tmp_path):
    reconciled(fleet, {"slurm": {}}, RACKS)
    count = promised(fleet, "tier-0", 4)
    with slurmctld(fleet, tmp_path / "slurm") as slurm:
        jobs = assert_slurm_starts(slurm, count, "-N4", "--switches=1")
    assert [len({fleet.paths()[node][0] for node in job}) for job in jobs] == [1] * count


def submit(kube, job, size, key):
    """How many of the job's pods are bound. Each takes a whole node, and insists on the others' group."""
    together = [{"labelSelector": {"matchLabels": {"job": job}}, "topologyKey": key}]
    spec = {
        "containers": [{"name": "main", "image": "none", "resources": {"limits": {"nvidia.com/gpu": "8"}}}],
        "tolerations": [{"key": "kwok.x-k8s.io/node", "operator": "Exists"}],
        "affinity": {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": together}},
    }
    path = "/api/v1/namespaces/default/pods"
    for rank in range(size):
        name = f"{job}-{rank}"
        kube.api.post(path, json={"metadata": {"name": name, "labels": {"job": job}}, "spec": spec}).raise_for_status()
        [scheduled] = kube.wait(
            lambda name=name: kube.api.get(f"{path}/{name}").json()["status"].get("conditions"), name
        )
        if scheduled["status"] != "True":
            assert scheduled["reason"] == "Unschedulable"
            kube.api.delete(f"{path}/{name}").raise_for_status()
            return rank
    return size


@pytest.mark.parametrize(("level", "key", "size"), [("domain", DOMAIN, 3), ("tier-0", TIER.format(0), 4)])
def test_the_kubernetes_scheduler_starts_that_many_jobs(empty_kube, fleet, level, key, size):
    kube = empty_kube
    reconciled(fleet, {"kwok": {}}, RACKS)
    kube.apply(fleet.root / "clusters/demo/rendered/kwok")
    # The scheduler places pod by pod, so a job may start in a group that is too small. It stays there, and the next
    # job goes elsewhere, until every node is taken.
    bound = {}
    while sum(bound.values()) < NODES:
        assert len(bound) < 2 * NODES, bound
        job = f"job-{len(bound)}"
        bound[job] = submit(kube, job, size, key)
    assert list(bound.values()).count(size) == promised(fleet, level, size)
    stuck = ",".join(job for job, pods in bound.items() if pods < size)
    kube.kubectl("delete", "pods", f"--selector=job in ({stuck})", "--force", "--grace-period=0")
    assert 0 < submit(kube, "one-more", size, key) < size
    kube.wipe()
