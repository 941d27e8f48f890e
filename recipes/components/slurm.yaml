description: A Slurm cluster, run by Slinky.
chart:
  repository: oci://ghcr.io/slinkyproject/charts
  name: slurm
  version: 1.2.1
namespace: slurm
needs: [slurm-operator]
after: [gpu-operator]
valuesFrom: slinky/values.yaml
constraints: {kubernetes: ">= 1.29"}
# No selector: it would also bind NodeSets that are meant for other nodes.
gpu:
  tolerations: [nodesetDefaults.podSpec.tolerations]
system:
  nodeSelector:
    - controller.podSpec.nodeSelector
    - restapi.podSpec.nodeSelector
    - accounting.podSpec.nodeSelector
    - loginsetDefaults.podSpec.nodeSelector
  tolerations:
    - controller.podSpec.tolerations
    - restapi.podSpec.tolerations
    - accounting.podSpec.tolerations
    - loginsetDefaults.podSpec.tolerations
