# Written by gitopsgen. Edit cluster.yaml instead.
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: "gb200-racks-nodelabels-000"
  namespace: "argocd"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
    gitopsgen/cluster: "gb200-racks"
  annotations:
    argocd.argoproj.io/sync-wave: "0"
spec:
  project: "default"
  source:
    repoURL: "https://git.example.com/fleet.git"
    targetRevision: "HEAD"
    path: "clusters/gb200-racks/rendered/manifests/nodeLabels/000"
  destination:
    "name": "gb200-racks"
  syncPolicy:
    automated:
      selfHeal: true
      prune: false
    syncOptions:
      - ServerSideApply=true
      - FailOnSharedResource=true
      - ClientSideApplyMigration=false
      - Prune=false
      - Delete=false
      - ApplyOutOfSyncOnly=true
    retry:
      limit: 5
      backoff: {duration: "2s", factor: 1}
