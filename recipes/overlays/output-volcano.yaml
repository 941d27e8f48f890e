description: The scheduler that reads the volcano output.
base: base
criteria: {output: volcano}
components:
  volcano: {}
