description: Slinky's operator.
chart:
  repository: oci://ghcr.io/slinkyproject/charts
  name: slurm-operator
  version: 1.2.1
namespace: slinky
needs: [slurm-operator-crds, cert-manager]
constraints: {kubernetes: ">= 1.29"}
system:
  nodeSelector: [operator.nodeSelector, webhook.nodeSelector]
  tolerations: [operator.tolerations, webhook.tolerations]
