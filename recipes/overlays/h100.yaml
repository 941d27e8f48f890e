description: H100 GPUs.
base: base
criteria: {accelerator: h100}
constraints: {kubernetes: ">= 1.32"}
