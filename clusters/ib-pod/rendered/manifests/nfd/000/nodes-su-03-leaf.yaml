# Written by gitopsgen. Edit cluster.yaml instead.
---
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeature
metadata:
  name: "gitopsgen-gpu-009"
  namespace: "node-feature-discovery"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
    nfd.node.kubernetes.io/node-name: "gpu-009"
spec:
  features:
    attributes:
      system.name:
        elements:
          nodename: "gpu-009"
      topograph.network:
        elements:
          "fabric-tier-0": "su-03-leaf"
          "fabric-tier-1": "pod-1-spine"
  labels:
    "fabric.topograph.run/tier-0": "su-03-leaf"
    "fabric.topograph.run/tier-1": "pod-1-spine"
---
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeature
metadata:
  name: "gitopsgen-gpu-010"
  namespace: "node-feature-discovery"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
    nfd.node.kubernetes.io/node-name: "gpu-010"
spec:
  features:
    attributes:
      system.name:
        elements:
          nodename: "gpu-010"
      topograph.network:
        elements:
          "fabric-tier-0": "su-03-leaf"
          "fabric-tier-1": "pod-1-spine"
  labels:
    "fabric.topograph.run/tier-0": "su-03-leaf"
    "fabric.topograph.run/tier-1": "pod-1-spine"
---
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeature
metadata:
  name: "gitopsgen-gpu-011"
  namespace: "node-feature-discovery"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
    nfd.node.kubernetes.io/node-name: "gpu-011"
spec:
  features:
    attributes:
      system.name:
        elements:
          nodename: "gpu-011"
      topograph.network:
        elements:
          "fabric-tier-0": "su-03-leaf"
          "fabric-tier-1": "pod-1-spine"
  labels:
    "fabric.topograph.run/tier-0": "su-03-leaf"
    "fabric.topograph.run/tier-1": "pod-1-spine"
---
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeature
metadata:
  name: "gitopsgen-gpu-012"
  namespace: "node-feature-discovery"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
    nfd.node.kubernetes.io/node-name: "gpu-012"
spec:
  features:
    attributes:
      system.name:
        elements:
          nodename: "gpu-012"
      topograph.network:
        elements:
          "fabric-tier-0": "su-03-leaf"
          "fabric-tier-1": "pod-1-spine"
  labels:
    "fabric.topograph.run/tier-0": "su-03-leaf"
    "fabric.topograph.run/tier-1": "pod-1-spine"
