# Written by gitopsgen. Edit cluster.yaml instead.
---
apiVersion: nfd.k8s-sigs.io/v1alpha1
kind: NodeFeatureGroup
metadata:
  name: "gitopsgen-fabric-tier-0-su-03-leaf"
  namespace: "node-feature-discovery"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
    topograph.run/group-type: "fabric-tier-0"
  annotations:
    topograph.run/label-key: "fabric.topograph.run/tier-0"
    topograph.run/label-value: "su-03-leaf"
spec:
  featureGroupRules:
    - name: "fabric-tier-0"
      matchFeatures:
        - feature: topograph.network
          matchExpressions:
            "fabric-tier-0":
              op: In
              value: ["su-03-leaf"]
