description: Kubeflow Trainer.
base: base
criteria: {platform: kubeflow}
components:
  kubeflow-trainer: {}
