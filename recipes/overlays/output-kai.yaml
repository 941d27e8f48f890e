description: The scheduler that reads the kai output.
base: base
criteria: {output: kai}
components:
  kai-scheduler: {}
