# Written by gitopsgen. Edit cluster.yaml instead.
# Never apply this file to the real cluster, or delete it from there: these Nodes have the real Nodes' names.
---
apiVersion: v1
kind: Node
metadata:
  name: "gpu-005"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "amd64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-H100-80GB-HBM3"
    "nvidia.com/gpu.count": "8"
    "kubernetes.io/hostname": "gpu-005"
    "fabric.topograph.run/tier-0": "su-02-leaf"
    "fabric.topograph.run/tier-1": "pod-1-spine"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "192", "memory": "2048Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "8"}
  allocatable: {"cpu": "192", "memory": "2048Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "8"}
---
apiVersion: v1
kind: Node
metadata:
  name: "gpu-006"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "amd64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-H100-80GB-HBM3"
    "nvidia.com/gpu.count": "8"
    "kubernetes.io/hostname": "gpu-006"
    "fabric.topograph.run/tier-0": "su-02-leaf"
    "fabric.topograph.run/tier-1": "pod-1-spine"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "192", "memory": "2048Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "8"}
  allocatable: {"cpu": "192", "memory": "2048Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "8"}
---
apiVersion: v1
kind: Node
metadata:
  name: "gpu-007"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "amd64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-H100-80GB-HBM3"
    "nvidia.com/gpu.count": "8"
    "kubernetes.io/hostname": "gpu-007"
    "fabric.topograph.run/tier-0": "su-02-leaf"
    "fabric.topograph.run/tier-1": "pod-1-spine"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "192", "memory": "2048Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "8"}
  allocatable: {"cpu": "192", "memory": "2048Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "8"}
---
apiVersion: v1
kind: Node
metadata:
  name: "gpu-008"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "amd64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-H100-80GB-HBM3"
    "nvidia.com/gpu.count": "8"
    "kubernetes.io/hostname": "gpu-008"
    "fabric.topograph.run/tier-0": "su-02-leaf"
    "fabric.topograph.run/tier-1": "pod-1-spine"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "192", "memory": "2048Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "8"}
  allocatable: {"cpu": "192", "memory": "2048Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "8"}
