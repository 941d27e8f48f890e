# A node without GPUs.
cpu: 64
memory: 256Gi
storage: 500Gi
