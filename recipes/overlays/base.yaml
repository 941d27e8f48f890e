description: What every GPU cluster runs.
criteria: {}
constraints: {kubernetes: ">= 1.25"}
components:
  cert-manager: {}
  gpu-operator: {}
  k8s-ephemeral-storage-metrics: {}
  kai-scheduler: {}
  kube-prometheus-stack: {}
  node-feature-discovery: {}
  nvidia-dra-driver-gpu: {}
  nvsentinel: {}
  prometheus-adapter: {}
  skyhook-operator: {}
