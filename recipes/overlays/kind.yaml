description: Kubernetes in containers, on the host's driver.
base: base
criteria: {service: kind}
components:
  network-operator: {}
  gpu-operator:
    values:
      driver: {enabled: false}
  nvidia-dra-driver-gpu:
    values: {nvidiaDriverRoot: /}
