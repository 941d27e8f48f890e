description: Azure Kubernetes Service.
base: base
criteria: {service: aks}
constraints: {kubernetes: ">= 1.34"}
components:
  network-operator: {}
