description: A cluster on your own machines, with NVIDIA network cards.
base: base
criteria: {service: self-managed}
components:
  network-operator: {}
