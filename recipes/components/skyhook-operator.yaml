description: Applies packages of operating system settings to nodes.
chart:
  repository: https://helm.ngc.nvidia.com/nvidia/skyhook
  name: skyhook-operator
  version: v0.14.0
namespace: skyhook
constraints: {kubernetes: ">= 1.30"}
system:
  nodeSelector: [controllerManager.selectors]
  tolerations: [controllerManager.tolerations]
