# Written by gitopsgen. Edit cluster.yaml instead.
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-037"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-038"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-039"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-040"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-041"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-042"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-043"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-044"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-045"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-046"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-047"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-048"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-049"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-050"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-051"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-052"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-053"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-054"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-03"
    "fabric.topograph.run/tier-1": "row-b"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-03"
