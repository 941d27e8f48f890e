description: Training jobs.
base: base
criteria: {intent: training}
constraints: {kubernetes: ">= 1.30"}
