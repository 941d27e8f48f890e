description: GKE on Container-Optimized OS, where Google's installer owns the driver.
base: gke
criteria: {service: gke, os: cos}
components:
  gpu-operator:
    values:
      driver: {enabled: false}
      # Most of the file system is read-only, or cannot hold programs.
      hostPaths: {driverInstallDir: /home/kubernetes/bin/nvidia}
      toolkit: {installDir: /home/kubernetes/bin/nvidia}
  nvidia-dra-driver-gpu:
    values: {nvidiaDriverRoot: /home/kubernetes/bin/nvidia}
