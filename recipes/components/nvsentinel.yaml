description: Detects GPU faults.
chart:
  repository: oci://ghcr.io/nvidia
  name: nvsentinel
  version: v1.1.0
namespace: nvsentinel
needs: [cert-manager, gpu-operator]
