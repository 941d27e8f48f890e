description: Slurm on Kubernetes, by Slinky.
base: base
criteria: {platform: slurm}
components:
  slurm: {}
