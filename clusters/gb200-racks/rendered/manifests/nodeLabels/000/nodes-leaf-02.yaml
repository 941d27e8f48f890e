# Written by gitopsgen. Edit cluster.yaml instead.
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-019"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-020"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-021"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-022"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-023"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-024"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-025"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-026"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-027"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-028"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-029"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-030"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-031"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-032"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-033"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-034"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-035"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
---
apiVersion: v1
kind: Node
metadata:
  name: "tray-036"
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true,Prune=false,Delete=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    gitopsgen/partial: "true"
  labels:
    "fabric.topograph.run/tier-0": "leaf-02"
    "fabric.topograph.run/tier-1": "row-a"
    "fabric.topograph.run/tier-2": "core"
    "accelerator.topograph.run/domain": "nvl-02"
