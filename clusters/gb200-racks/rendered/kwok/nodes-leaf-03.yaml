# Written by gitopsgen. Edit cluster.yaml instead.
# Never apply this file to the real cluster, or delete it from there: these Nodes have the real Nodes' names.
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-037"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-037"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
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
  name: "tray-038"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-038"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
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
  name: "tray-039"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-039"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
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
  name: "tray-040"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-040"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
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
  name: "tray-041"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-041"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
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
  name: "tray-042"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-042"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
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
  name: "tray-043"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-043"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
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
  name: "tray-044"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-044"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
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
  name: "tray-045"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-045"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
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
  name: "tray-046"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-046"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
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
  name: "tray-047"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-047"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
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
  name: "tray-048"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-048"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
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
  name: "tray-049"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-049"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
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
  name: "tray-050"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-050"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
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
  name: "tray-051"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-051"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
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
  name: "tray-052"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-052"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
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
  name: "tray-053"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-053"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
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
  name: "tray-054"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-054"
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
