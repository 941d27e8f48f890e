description: Model serving.
base: base
criteria: {intent: inference}
constraints: {kubernetes: ">= 1.30"}
components:
  kgateway: {}
