# An eight-GPU H100 server.
cpu: 192
memory: 2048Gi
storage: 3800Gi
gpus: 8
architecture: amd64
labels:
  nvidia.com/gpu.present: "true"
  nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3
  nvidia.com/gpu.count: "8"
