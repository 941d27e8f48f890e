description: Metrics of pods' ephemeral storage.
chart:
  repository: https://jmcgrath207.github.io/k8s-ephemeral-storage-metrics/chart
  name: k8s-ephemeral-storage-metrics
  version: 1.19.2
namespace: monitoring
needs: [kube-prometheus-stack]
system:
  nodeSelector: [nodeSelector]
  tolerations: [tolerations]
