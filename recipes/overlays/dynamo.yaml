description: NVIDIA Dynamo.
base: base
criteria: {platform: dynamo}
constraints: {kubernetes: ">= 1.34"}
components:
  dynamo-platform: {}
