description: The device plugin for Amazon's Elastic Fabric Adapter.
chart:
  repository: https://aws.github.io/eks-charts
  name: aws-efa-k8s-device-plugin
  version: v0.5.3
namespace: kube-system
values:
  tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
gpu:
  nodeSelector: [nodeSelector]
  tolerations: [tolerations]
