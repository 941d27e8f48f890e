# GB200 NVL72 racks: each is one NVLink domain of 18 trays.
apiVersion: gitopsgen/v1
kind: Cluster
metadata:
  name: gb200-racks
spec:
  discovery:
    - source: model
      file: model.yaml
  outputs:
    nodeLabels: {}
    slurm: {plugin: topology/tree}
    kwok: {profile: gb200}
    graph: {}
    argocd:
      repoURL: https://git.example.com/fleet.git
      destination: {name: gb200-racks}
