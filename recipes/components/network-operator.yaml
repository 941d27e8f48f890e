description: The operator for NVIDIA's network drivers and RDMA devices.
chart:
  repository: https://helm.ngc.nvidia.com/nvidia
  name: network-operator
  version: 25.1.0
namespace: nvidia-network-operator
needs: [cert-manager]
after: [node-feature-discovery]
values:
  # A second NFD would fight the first over the same labels.
  nfd: {enabled: false}
system:
  nodeSelector: [operator.nodeSelector]
  tolerations: [operator.tolerations]
