# Written by gitopsgen. Edit cluster.yaml instead.
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: "ib-pod-nfd-000"
  namespace: "argocd"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
    gitopsgen/cluster: "ib-pod"
  annotations:
    argocd.argoproj.io/sync-wave: "0"
spec:
  project: "default"
  source:
    repoURL: "https://git.example.com/fleet.git"
    targetRevision: "HEAD"
    path: "clusters/ib-pod/rendered/manifests/nfd/000"
  destination:
    "name": "ib-pod"
    "namespace": "node-feature-discovery"
  syncPolicy:
    automated:
      selfHeal: true
      prune: true
    syncOptions:
      - ServerSideApply=true
      - FailOnSharedResource=true
      - CreateNamespace=true
