# The approved topology, written by gitopsgen. It cannot be made again: neither edit nor delete it.
formatVersion: 1
groups:
  "pod-1-spine": {"tier": 1}
  "su-01-leaf": {"tier": 0, "parent": "pod-1-spine"}
  "su-02-leaf": {"tier": 0, "parent": "pod-1-spine"}
  "su-03-leaf": {"tier": 0, "parent": "pod-1-spine"}
nodes:
  "gpu-001": {"group": "su-01-leaf", "shard": 0}
  "gpu-002": {"group": "su-01-leaf", "shard": 0}
  "gpu-003": {"group": "su-01-leaf", "shard": 0}
  "gpu-004": {"group": "su-01-leaf", "shard": 0}
  "gpu-005": {"group": "su-02-leaf", "shard": 0}
  "gpu-006": {"group": "su-02-leaf", "shard": 0}
  "gpu-007": {"group": "su-02-leaf", "shard": 0}
  "gpu-008": {"group": "su-02-leaf", "shard": 0}
  "gpu-009": {"group": "su-03-leaf", "shard": 0}
  "gpu-010": {"group": "su-03-leaf", "shard": 0}
  "gpu-011": {"group": "su-03-leaf", "shard": 0}
  "gpu-012": {"group": "su-03-leaf", "shard": 0}
shards: 1
