# Written by gitopsgen. Edit cluster.yaml instead.
# Never apply this file to the real cluster, or delete it from there: these Nodes have the real Nodes' names.
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-019"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-019"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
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
  name: "tray-020"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-020"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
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
  name: "tray-021"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-021"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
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
  name: "tray-022"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-022"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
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
  name: "tray-023"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-023"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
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
  name: "tray-024"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-024"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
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
  name: "tray-025"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-025"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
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
  name: "tray-026"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-026"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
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
  name: "tray-027"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-027"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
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
  name: "tray-028"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-028"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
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
  name: "tray-029"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-029"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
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
  name: "tray-030"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-030"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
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
  name: "tray-031"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-031"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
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
  name: "tray-032"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-032"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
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
  name: "tray-033"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-033"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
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
  name: "tray-034"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-034"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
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
  name: "tray-035"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-035"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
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
  name: "tray-036"
  annotations:
    kwok.x-k8s.io/node: fake
  labels:
    "type": "kwok"
    "kubernetes.io/os": "linux"
    "kubernetes.io/arch": "arm64"
    "nvidia.com/gpu.present": "true"
    "nvidia.com/gpu.product": "NVIDIA-GB200"
    "nvidia.com/gpu.count": "4"
    "kubernetes.io/hostname": "tray-036"
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
spec:
  taints:
    - {key: kwok.x-k8s.io/node, value: fake, effect: NoSchedule}
status:
  capacity: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
  allocatable: {"cpu": "144", "memory": "960Gi", "ephemeral-storage": "3800Gi", "pods": "110", "nvidia.com/gpu": "4"}
