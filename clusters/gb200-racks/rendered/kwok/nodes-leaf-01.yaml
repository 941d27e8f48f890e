# Written by gitopsgen. Edit cluster.yaml instead.
# Never apply this file to the real cluster, or delete it from there: these Nodes have the real Nodes' names.
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-001"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-001"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-002"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-002"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-003"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-003"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-004"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-004"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-005"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-005"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-006"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-006"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-007"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-007"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-008"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-008"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-009"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-009"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-010"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-010"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-011"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-011"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-012"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-012"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-013"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-013"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-014"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-014"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-015"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-015"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-016"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-016"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-017"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-017"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-018"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-018"
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
