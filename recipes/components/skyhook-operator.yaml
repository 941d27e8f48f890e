description: Applies packages of operating system settings to nodes.
chart:
  repository: https://helm.ngc.nvidia.com/nvidia/skyhook
  name: skyhook-operator
  version: v0.14.0
namespace: skyhook
