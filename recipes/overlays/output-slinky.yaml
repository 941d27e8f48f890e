description: The charts that read the slinky output.
base: base
criteria: {output: slinky}
components:
  slurm: {}
