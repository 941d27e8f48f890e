description: Amazon EKS.
base: base
criteria: {service: eks}
constraints: {kubernetes: ">= 1.28"}
components:
  aws-ebs-csi-driver: {}
  aws-efa: {}
