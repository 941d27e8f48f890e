description: The scheduler that reads the kueue output.
base: base
criteria: {output: kueue}
components:
  kueue: {}
