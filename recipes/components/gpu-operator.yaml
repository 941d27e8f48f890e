description: NVIDIA's driver, container toolkit, device plugin and GPU metrics.
chart:
  repository: https://helm.ngc.nvidia.com/nvidia
  name: gpu-operator
  version: v25.10.1
namespace: gpu-operator
needs: [cert-manager, kube-prometheus-stack]
after: [node-feature-discovery, network-operator, gke-priority-quota]
values:
  # A second NFD would fight the first over the same labels.
  nfd: {enabled: false}
  # NVSentinel reads GPU health from this service.
  dcgm: {enabled: true}
  dcgmExporter:
    serviceMonitor: {enabled: true}
# The chart's values.yaml has no node selector for either; the operator finds GPU nodes by NFD's labels.
system:
  tolerations: [operator.tolerations]
gpu:
  tolerations: [daemonsets.tolerations]
