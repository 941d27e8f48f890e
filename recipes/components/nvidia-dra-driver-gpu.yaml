description: Compute domains, which let pods share memory over multi-node NVLink.
chart:
  repository: https://helm.ngc.nvidia.com/nvidia
  name: nvidia-dra-driver-gpu
  version: 25.12.0
namespace: nvidia-dra-driver
needs: [gpu-operator]
constraints: {kubernetes: ">= 1.32"}
values:
  # Where the GPU operator puts its driver.
  nvidiaDriverRoot: /run/nvidia/driver
  resources:
    # The GPU operator's device plugin hands out the GPUs; two allocators would hand one out twice.
    gpus: {enabled: false}
  kubeletPlugin:
    tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
system:
  nodeSelector: [controller.nodeSelector]
  tolerations: [controller.tolerations]
gpu:
  nodeSelector: [kubeletPlugin.nodeSelector]
  tolerations: [kubeletPlugin.tolerations]
