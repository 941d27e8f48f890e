description: kgateway's CRDs.
chart:
  repository: oci://cr.kgateway.dev/kgateway-dev/charts
  name: kgateway-crds
  version: v2.0.0
namespace: kgateway-system
