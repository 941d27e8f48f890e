description: Oracle Kubernetes Engine. The base is all that it needs.
base: base
criteria: {service: oke}
