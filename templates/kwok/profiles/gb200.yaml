# One of the 18 compute trays of a GB200 NVL72 rack.
cpu: 144
memory: 960Gi
storage: 3800Gi
gpus: 4
architecture: arm64
labels:
  nvidia.com/gpu.present: "true"
  nvidia.com/gpu.product: NVIDIA-GB200
  nvidia.com/gpu.count: "4"
