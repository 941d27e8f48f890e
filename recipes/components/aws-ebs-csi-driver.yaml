description: Volumes on Amazon EBS.
chart:
  repository: https://kubernetes-sigs.github.io/aws-ebs-csi-driver
  name: aws-ebs-csi-driver
  version: 2.55.0
namespace: kube-system
system:
  nodeSelector: [controller.nodeSelector]
  tolerations: [controller.tolerations]
