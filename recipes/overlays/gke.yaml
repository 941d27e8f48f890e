description: Google Kubernetes Engine.
base: base
criteria: {service: gke}
constraints: {kubernetes: ">= 1.28"}
components:
  # GKE admits the system priority classes only in a namespace that has a quota for them.
  # The GPU operator's pods keep theirs whatever its values say; the DRA driver's can do without.
  gke-priority-quota: {}
  nvidia-dra-driver-gpu:
    values:
      controller: {priorityClassName: ""}
      kubeletPlugin: {priorityClassName: ""}
