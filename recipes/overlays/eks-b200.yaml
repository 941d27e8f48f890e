description: B200 instances on Amazon EKS.
base: eks
criteria: {service: eks, accelerator: b200}
components:
  aws-efa:
    values:
      # The plugin runs only on listed instance types, and the chart's list is older than this one.
      supportedInstanceLabels:
        values: [p6-b200.48xlarge]
