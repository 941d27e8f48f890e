# A rail-optimised InfiniBand pod: three units of four hosts, with one leaf switch for each of four rails.
apiVersion: gitopsgen/v1
kind: Cluster
metadata:
  name: ib-pod
spec:
  inventory:
    source: list
    nodes: ["gpu-[001-012]"]
  discovery:
    - source: infiniband
      file: ibnetdiscover.txt
  outputs:
    nfd: {}
    slurm: {plugin: topology/tree}
    kwok: {profile: h100}
    argocd:
      repoURL: https://git.example.com/fleet.git
      destination: {name: ib-pod}
