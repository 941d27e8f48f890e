description: Ubuntu nodes.
base: base
criteria: {os: ubuntu}
constraints: {os: ubuntu, osVersion: "24.04", kernel: ">= 6.8"}
