# Written by gitopsgen. Edit cluster.yaml instead.
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-001"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-002"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-003"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-004"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-005"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-006"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-007"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-008"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-009"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-010"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-011"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-012"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-013"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-014"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-015"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-016"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-017"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-018"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-01"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-01"
