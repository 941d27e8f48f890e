description: Metrics of pods' ephemeral storage.
chart:
  repository: https://jmcgrath207.github.io/k8s-ephemeral-storage-metrics/chart
  name: k8s-ephemeral-storage-metrics
  version: 1.19.2
namespace: monitoring
needs: [kube-prometheus-stack]
values:
  # One pod asks every kubelet; the default is a pod on each node.
  deploy_type: Deployment
system:
  nodeSelector: [nodeSelector]
  tolerations: [tolerations]
