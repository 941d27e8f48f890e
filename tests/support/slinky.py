"""Declarations of the output `slinky`, and reading what it renders."""

import yaml

from gitopsgen.formats import slurm_topology
from tests.support.racks import by_name, model, rack

SPEC = "topology.slinky.slurm.net/spec"
RACKS = model(rack("leaf-1", "n[1-2]", "nvl-1"), rack("leaf-2", "n[3-4]", "nvl-2"))
DYNAMIC = {"useDynamicNodes": True}
TWO_TOPOLOGIES = {"fabric": {"clusterDefault": True}, "nvl": {"plugin": "topology/block"}}
SHARED_DISK = {
    "volumes": [{"name": "home", "persistentVolumeClaim": {"claimName": "home"}}, {"name": "tmp", "emptyDir": {}}],
    "volumeMounts": [{"name": "home", "mountPath": "/home"}],
}
EVERYTHING = DYNAMIC | {
    "namespace": "slurm",
    "topologies": TWO_TOPOLOGIES,
    "nodeSets": {
        "gpu": SHARED_DISK
        | {
            "nodeSelector": {"nvidia.com/gpu.present": "true"},
            "tolerations": [{"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"}],
            "resources": {"limits": {"nvidia.com/gpu": 4}},
            "image": "registry.example.com:5000/slurmd:26.05",
            "hostNetwork": True,
            "config": {"Gres": "gpu:gb200:4", "Features": ["gb200", "nvl72"], "Weight": 0},
        },
        "cpu": {"replicas": 0, "pinToNode": True},
    },
    "partitions": {
        "train": {"nodeSets": "gpu", "topology": "nvl", "default": True, "config": {"AllowGroups": ["ml", "ops"]}},
        "all": None,
    },
    "loginSets": {
        "main": SHARED_DISK
        | {"replicas": 2, "rootSshAuthorizedKeys": ["ssh-ed25519 AAAA a", "ssh-ed25519 BBBB b"]}
        | {"service": {"type": "NodePort", "port": 22, "nodePort": 32222}}
    },
    "controller": {
        "config": {"GresTypes": "gpu", "DebugFlags": ["Gres", "Steps"], "MaxJobCount": 1000000},
        "persistence": {"size": "20Gi", "storageClassName": "fast"},
        "service": {"type": "LoadBalancer", "annotations": {"example.com/internal": "true"}},
    },
    "restApi": {"replicas": 2, "service": {"port": 6820}},
    "accounting": {
        "storageConfig": {"host": "db.example.com", "passwordKeyRef": {"name": "db"}},
        "config": {"PurgeJobAfter": "12month"},
        "service": {"type": "ClusterIP"},
    },
    "values": {"clusterName": "demo", "configFiles": {"gres.conf": "AutoDetect=nvidia\n"}},
}


def values(fleet):
    """Through a parser that is not ours."""
    return yaml.safe_load(fleet.rendered("slinky/values.yaml"))


def conf_lines(fleet):
    return values(fleet)["configFiles"]["topology.conf"].splitlines()


def unit_names(fleet):
    """By topology."""
    [(name, text)] = values(fleet)["configFiles"].items()
    return {topology.name: [unit.name for unit in topology.units] for topology in slurm_topology.parse(text, name)}


def specs(fleet):
    nodes = by_name(fleet.objects(kind="Node"))
    return {name: node["metadata"]["annotations"].get(SPEC) for name, node in nodes.items()}
