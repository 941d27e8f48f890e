description: Lets the GPU operator's pods use the system priority classes on GKE.
manifests: [manifests/gke-priority-quota.yaml]
namespace: gpu-operator
