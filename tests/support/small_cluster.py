"""The smallest cluster that the commands' tests need: a model of racks under one spine."""

from tests.support.fleet import ARGOCD

TWO_RACKS = {"leaf-1": "gpu-[01-08]", "leaf-2": "gpu-[09-16]"}
THREE_RACKS = TWO_RACKS | {"leaf-3": "gpu-[17-24]"}
MANY_MOVED = {"leaf-1": "gpu-[01-05,09-11]", "leaf-2": "gpu-[06-08,12-16]"}
WITH_APPLICATIONS = {"slurm": {}, "nfd": {}, "argocd": ARGOCD}
LOCK = "clusters/demo/topology.lock.yaml"
CONF = "clusters/demo/rendered/slurm/topology.conf"


def cable(fleet, racks, cluster="demo"):
    """What discovery sees from now on."""
    blocks = [{"switch": leaf, "nodes": [nodes]} for leaf, nodes in racks.items()]
    fleet.put("model.yaml", {"switches": {"spine": {"switches": list(racks)}}, "blocks": blocks}, cluster)


def declare(fleet, cluster="demo", **spec):
    fleet.declare(cluster, discovery=[{"source": "model", "file": "model.yaml"}], **spec)


def commit_all(fleet):
    fleet.git("add", "--all")
    fleet.git("commit", "--quiet", "--message", "A person's commit")


def declared(fleet, cluster="demo", **spec):
    """Two racks, declared and committed but not discovered yet."""
    declare(fleet, cluster, **spec)
    cable(fleet, TWO_RACKS, cluster)
    commit_all(fleet)


def reconciled(fleet, cluster="demo", **spec):
    declared(fleet, cluster, **spec)
    fleet.run("reconcile", "--cluster", cluster)
