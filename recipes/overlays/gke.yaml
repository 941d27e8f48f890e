description: Google Kubernetes Engine.
base: base
criteria: {service: gke}
constraints: {kubernetes: ">= 1.28"}
components:
  # GKE admits the system priority classes only in a namespace that has a quota for them.
  gpu-operator:
    values:
      operator: {priorityClassName: ""}
      daemonsets: {priorityClassName: ""}
  nvidia-dra-driver-gpu:
    values:
      controller: {priorityClassName: ""}
      kubeletPlugin: {priorityClassName: ""}
