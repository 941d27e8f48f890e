description: Job queues with topology-aware admission.
chart:
  repository: oci://registry.k8s.io/kueue/charts
  name: kueue
  version: 0.19.2
namespace: kueue-system
serves: [kueue]
constraints: {kubernetes: ">= 1.29"}
system:
  nodeSelector: [controllerManager.nodeSelector]
  tolerations: [controllerManager.tolerations]
