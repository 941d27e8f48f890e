# An eight-GPU B200 server.
cpu: 224
memory: 2048Gi
storage: 3800Gi
gpus: 8
architecture: amd64
labels:
  nvidia.com/gpu.present: "true"
  nvidia.com/gpu.product: NVIDIA-B200
  nvidia.com/gpu.count: "8"
