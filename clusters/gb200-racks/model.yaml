# Two rows with room for two racks each. The fourth rack has not arrived.
switches:
  core:
    switches: [row-a, row-b]
  row-a:
    switches: [leaf-01, leaf-02]
  row-b:
    switches: [leaf-03, leaf-04]
blocks:
  - switch: leaf-01
    nodes: ["tray-[001-018]"]
    annotations: {accelerator.topology.test/domain: nvl-01}
  - switch: leaf-02
    nodes: ["tray-[019-036]"]
    annotations: {accelerator.topology.test/domain: nvl-02}
  - switch: leaf-03
    nodes: ["tray-[037-054]"]
    annotations: {accelerator.topology.test/domain: nvl-03}
