description: Prometheus, its operator, Alertmanager and Grafana.
chart:
  repository: https://prometheus-community.github.io/helm-charts
  name: kube-prometheus-stack
  version: 82.8.0
namespace: monitoring
constraints: {kubernetes: ">= 1.25"}
values:
  prometheus:
    prometheusSpec:
      # Otherwise Prometheus ignores the monitors of every other release.
      serviceMonitorSelectorNilUsesHelmValues: false
      podMonitorSelectorNilUsesHelmValues: false
system:
  nodeSelector:
    - prometheusOperator.nodeSelector
    - prometheusOperator.admissionWebhooks.patch.nodeSelector
    - prometheus.prometheusSpec.nodeSelector
    - alertmanager.alertmanagerSpec.nodeSelector
  tolerations:
    - prometheusOperator.tolerations
    - prometheusOperator.admissionWebhooks.patch.tolerations
    - prometheus.prometheusSpec.tolerations
    - alertmanager.alertmanagerSpec.tolerations
