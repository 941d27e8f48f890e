# Written by gitopsgen. Edit cluster.yaml instead.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: "gitopsgen-gb200-racks-nodes"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE, DELETE]
        resources: [nodes]
  variables:
    - name: annotations
      expression: "(request.operation == 'CREATE' ? object : oldObject).metadata.?annotations.orValue({})"
    - name: simulated
      expression: "variables.annotations[?'kwok.x-k8s.io/node'].orValue('') == 'fake'"
    - name: byArgoCD
      expression: "request.userInfo.username in [\"system:serviceaccount:argocd:argocd-application-controller\", \"system:serviceaccount:kube-system:argocd-manager\"]"
  validations:
    - expression: "request.operation != 'CREATE' || !('gitopsgen/partial' in variables.annotations)"
      message: This manifest only labels a Node that exists. If the machine is gone, run gitopsgen reconcile --forget.
      reason: Forbidden
    - expression: "!variables.byArgoCD || variables.simulated"
      message: Argo CD may label Nodes, but neither create nor delete one.
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: "gitopsgen-gb200-racks-nodes"
  labels:
    app.kubernetes.io/managed-by: gitopsgen
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  policyName: "gitopsgen-gb200-racks-nodes"
  validationActions: [Deny]
