# Written by gitopsgen. Edit cluster.yaml instead.
---
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeature
metadata:
  name: "gitopsgen-gpu-005"
  namespace: "node-feature-discovery"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
    nfd.node.kubernetes.io/node-name: "gpu-005"
spec:
  features:
    attributes:
      system.name:
        elements:
          nodename: "gpu-005"
      topograph.network:
        elements:
          "fabric-tier-0": "su-02-leaf"
          "fabric-tier-1": "pod-1-spine"
  labels:
    "fabric.topograph.run/tier-0": "su-02-leaf"
    "fabric.topograph.run/tier-1": "pod-1-spine"
---
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeature
metadata:
  name: "gitopsgen-gpu-006"
  namespace: "node-feature-discovery"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
    nfd.node.kubernetes.io/node-name: "gpu-006"
spec:
  features:
    attributes:
      system.name:
        elements:
          nodename: "gpu-006"
      topograph.network:
        elements:
          "fabric-tier-0": "su-02-leaf"
          "fabric-tier-1": "pod-1-spine"
  labels:
    "fabric.topograph.run/tier-0": "su-02-leaf"
    "fabric.topograph.run/tier-1": "pod-1-spine"
---
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeature
metadata:
  name: "gitopsgen-gpu-007"
  namespace: "node-feature-discovery"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
    nfd.node.kubernetes.io/node-name: "gpu-007"
spec:
  features:
    attributes:
      system.name:
        elements:
          nodename: "gpu-007"
      topograph.network:
        elements:
          "fabric-tier-0": "su-02-leaf"
          "fabric-tier-1": "pod-1-spine"
  labels:
    "fabric.topograph.run/tier-0": "su-02-leaf"
    "fabric.topograph.run/tier-1": "pod-1-spine"
---
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeature
metadata:
  name: "gitopsgen-gpu-008"
  namespace: "node-feature-discovery"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
    nfd.node.kubernetes.io/node-name: "gpu-008"
spec:
  features:
    attributes:
      system.name:
        elements:
          nodename: "gpu-008"
      topograph.network:
        elements:
          "fabric-tier-0": "su-02-leaf"
          "fabric-tier-1": "pod-1-spine"
  labels:
    "fabric.topograph.run/tier-0": "su-02-leaf"
    "fabric.topograph.run/tier-1": "pod-1-spine"
