description: B200 GPUs.
base: blackwell
criteria: {accelerator: b200}
