# Written by gitopsgen. Edit cluster.yaml instead.
---
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeature
metadata:
  name: "gitopsgen-gpu-001"
  namespace: "node-feature-discovery"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
    nfd.node.kubernetes.io/node-name: "gpu-001"
spec:
  features:
    attributes:
      system.name:
        elements:
          nodename: "gpu-001"
      topograph.network:
        elements:
          "fabric-tier-0": "su-01-leaf"
          "fabric-tier-1": "pod-1-spine"
  labels:
    "fabric.topograph.run/tier-0": "su-01-leaf"
    "fabric.topograph.run/tier-1": "pod-1-spine"
---
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeature
metadata:
  name: "gitopsgen-gpu-002"
  namespace: "node-feature-discovery"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
    nfd.node.kubernetes.io/node-name: "gpu-002"
spec:
  features:
    attributes:
      system.name:
        elements:
          nodename: "gpu-002"
      topograph.network:
        elements:
          "fabric-tier-0": "su-01-leaf"
          "fabric-tier-1": "pod-1-spine"
  labels:
    "fabric.topograph.run/tier-0": "su-01-leaf"
    "fabric.topograph.run/tier-1": "pod-1-spine"
---
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeature
metadata:
  name: "gitopsgen-gpu-003"
  namespace: "node-feature-discovery"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
    nfd.node.kubernetes.io/node-name: "gpu-003"
spec:
  features:
    attributes:
      system.name:
        elements:
          nodename: "gpu-003"
      topograph.network:
        elements:
          "fabric-tier-0": "su-01-leaf"
          "fabric-tier-1": "pod-1-spine"
  labels:
    "fabric.topograph.run/tier-0": "su-01-leaf"
    "fabric.topograph.run/tier-1": "pod-1-spine"
---
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeature
metadata:
  name: "gitopsgen-gpu-004"
  namespace: "node-feature-discovery"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
    nfd.node.kubernetes.io/node-name: "gpu-004"
spec:
  features:
    attributes:
      system.name:
        elements:
          nodename: "gpu-004"
      topograph.network:
        elements:
          "fabric-tier-0": "su-01-leaf"
          "fabric-tier-1": "pod-1-spine"
  labels:
    "fabric.topograph.run/tier-0": "su-01-leaf"
    "fabric.topograph.run/tier-1": "pod-1-spine"
