description: Dynamo, which serves models across nodes.
chart:
  repository: https://helm.ngc.nvidia.com/nvidia/ai-dynamo
  name: dynamo-platform
  version: 0.9.0
namespace: dynamo-system
needs: [dynamo-crds, cert-manager, kube-prometheus-stack, kai-scheduler]
