description: Slinky's CRDs.
chart:
  repository: oci://ghcr.io/slinkyproject/charts
  name: slurm-operator-crds
  version: 1.2.1
namespace: slinky
