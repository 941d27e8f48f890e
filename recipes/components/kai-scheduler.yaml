description: The KAI scheduler, for gangs and topology.
chart:
  repository: oci://ghcr.io/nvidia/kai-scheduler
  name: kai-scheduler
  version: v0.12.17
namespace: kai-scheduler
needs: [gpu-operator]
serves: [kai]
system:
  nodeSelector: [global.nodeSelector]
  tolerations: [global.tolerations]
