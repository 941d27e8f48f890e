# The approved topology, written by gitopsgen. It cannot be made again: neither edit nor delete it.
formatVersion: 1
groups:
  "0123": {"tier": 0, "parent": "spine"}
  "leaf-1": {"tier": 0, "parent": "spine"}
  "leaf-2": {"tier": 0, "parent": "spine"}
  "spine": {"tier": 1}
nodes:
  "burst-1": {"group": "0123", "shard": 0, "elastic": true}
  "cpu-1": {}
  "gpu-1": {"group": "leaf-1", "domain": "nvl-1", "subDomain": "nvl-1.a", "shard": 0, "labels": {"example.com/hall": "west"}}
  "gpu-2": {"group": "leaf-1", "domain": "nvl-1", "subDomain": "nvl-1.a", "shard": 0, "labels": {"example.com/hall": "west"}}
  "gpu-3": {"group": "leaf-1", "domain": "nvl-1", "subDomain": "nvl-1.b", "shard": 0}
  "gpu-4": {"group": "leaf-1", "domain": "nvl-1", "subDomain": "nvl-1.b", "shard": 0}
  "gpu-5": {"group": "leaf-2", "domain": "nvl-2", "shard": 0}
  "gpu-6": {"group": "leaf-2", "domain": "nvl-2", "shard": 0}
  "gpu-7": {"group": "leaf-2", "domain": "nvl-2", "shard": 0}
  "gpu-8": {"group": "leaf-2", "domain": "nvl-2", "shard": 0}
  "gpu-9": {"group": "leaf-2", "domain": "nvl-2", "shard": 0}
  "gpu-10": {"group": "leaf-2", "domain": "nvl-2", "shard": 0}
  "gpu-11": {"group": "0123", "domain": "nvl-3", "shard": 1}
  "gpu-12": {"group": "0123", "domain": "nvl-3", "shard": 1}
pins:
  "gpu-2": {"path": ["leaf-2", "spine"]}
  "gpu-3": {"domain": "nvl-1", "subDomain": "nvl-1.a"}
  "gpu-4": {"exclude": true}
renames:
  "domain/nvl-3": "nvl-c"
  "group/leaf-1": "rack-1"
released:
  "gpu-4": 0
groupShards:
  "group/0123": 1
facts:
  "absent":
    - "gpu-7"
  "nodeSelector:pool=a":
    - "gpu-1"
    - "gpu-2"
    - "gpu-3"
    - "gpu-4"
    - "gpu-5"
    - "gpu-6"
    - "gpu-7"
    - "gpu-8"
    - "gpu-9"
    - "gpu-10"
    - "gpu-11"
    - "gpu-12"
  "stack/kubernetes":
    - "v1.34.1"
slurm:
  "slinky/fabric":
    "dynamic": true
    "kind": "tree"
    "roots":
      - "no-topology"
      - "spine"
  "slinky/pool":
    "blockSizes":
      - 2
    "dynamic": true
    "kind": "block"
    "retired":
      - "nvl-3"
    "slots":
      - {"name": "nvl-c", "domain": "nvl-3"}
      - {"name": "nvl-2", "domain": "nvl-2"}
      - {"name": "nvl-1.a", "domain": "nvl-1", "subDomain": "nvl-1.a"}
      - {"name": "nvl-1.b", "domain": "nvl-1", "subDomain": "nvl-1.b"}
  "slurm/default":
    "blockSizes":
      - 6
      - 12
    "kind": "block"
    "slots":
      - {"name": "nvl-c", "domain": "nvl-3"}
      - {"name": "nvl-2", "domain": "nvl-2"}
      - {"name": "nvl-1.a", "domain": "nvl-1", "subDomain": "nvl-1.a"}
      - {"name": "nvl-1.b", "domain": "nvl-1", "subDomain": "nvl-1.b"}
shards: 2
