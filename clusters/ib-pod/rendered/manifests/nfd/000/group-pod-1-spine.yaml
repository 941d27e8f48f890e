# Written by gitopsgen. Edit cluster.yaml instead.
---
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeatureGroup
metadata:
  name: "gitopsgen-fabric-tier-1-pod-1-spine"
  namespace: "node-feature-discovery"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
    topograph.run/group-type: "fabric-tier-1"
  annotations:
    topograph.run/label-key: "fabric.topograph.run/tier-1"
    topograph.run/label-value: "pod-1-spine"
spec:
  featureGroupRules:
    - name: "fabric-tier-1"
      matchFeatures:
        - feature: topograph.network
          matchExpressions:
            "fabric-tier-1":
              op: In
              value: ["pod-1-spine"]
