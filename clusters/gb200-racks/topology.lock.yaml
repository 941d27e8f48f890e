# The approved topology, written by gitopsgen. It cannot be made again: neither edit nor delete it.
formatVersion: 1
groups:
  "core": {"tier": 2}
  "leaf-01": {"tier": 0, "parent": "row-a"}
  "leaf-02": {"tier": 0, "parent": "row-a"}
  "leaf-03": {"tier": 0, "parent": "row-b"}
  "row-a": {"tier": 1, "parent": "core"}
  "row-b": {"tier": 1, "parent": "core"}
nodes:
  "tray-001": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-002": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-003": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-004": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-005": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-006": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-007": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-008": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-009": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-010": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-011": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-012": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-013": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-014": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-015": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-016": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-017": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-018": {"group": "leaf-01", "domain": "nvl-01", "shard": 0}
  "tray-019": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-020": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-021": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-022": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-023": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-024": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-025": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-026": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-027": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-028": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-029": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-030": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-031": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-032": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-033": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-034": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-035": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-036": {"group": "leaf-02", "domain": "nvl-02", "shard": 0}
  "tray-037": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
  "tray-038": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
  "tray-039": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
  "tray-040": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
  "tray-041": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
  "tray-042": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
  "tray-043": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
  "tray-044": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
  "tray-045": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
  "tray-046": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
  "tray-047": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
  "tray-048": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
  "tray-049": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
  "tray-050": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
  "tray-051": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
  "tray-052": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
  "tray-053": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
  "tray-054": {"group": "leaf-03", "domain": "nvl-03", "shard": 0}
shards: 1
