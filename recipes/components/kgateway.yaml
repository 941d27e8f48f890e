description: A gateway in front of model servers.
chart:
  repository: oci://cr.kgateway.dev/kgateway-dev/charts
  name: kgateway
  version: v2.0.0
namespace: kgateway-system
needs: [kgateway-crds, cert-manager]
