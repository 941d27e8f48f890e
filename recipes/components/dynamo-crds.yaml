description: Dynamo's CRDs.
chart:
  repository: https://helm.ngc.nvidia.com/nvidia/ai-dynamo
  name: dynamo-crds
  version: 0.9.0
namespace: dynamo-system
