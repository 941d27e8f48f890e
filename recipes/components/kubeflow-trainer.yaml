description: Kubeflow's distributed training jobs.
chart:
  repository: oci://ghcr.io/kubeflow/charts
  name: kubeflow-trainer
  version: 2.1.0
namespace: kubeflow
needs: [cert-manager, kube-prometheus-stack, gpu-operator]
values:
  # The chart's source has no appVersion to default to. Change this together with the version.
  image: {tag: v2.1.0}
system:
  nodeSelector: [manager.nodeSelector]
  tolerations: [manager.tolerations]
