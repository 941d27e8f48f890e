description: Prometheus's metrics for autoscalers.
chart:
  repository: https://prometheus-community.github.io/helm-charts
  name: prometheus-adapter
  version: 5.3.0
namespace: monitoring
needs: [kube-prometheus-stack]
values:
  prometheus:
    # The operator makes this Service, whatever the release is called.
    url: http://prometheus-operated.monitoring.svc
system:
  nodeSelector: [nodeSelector]
  tolerations: [tolerations]
