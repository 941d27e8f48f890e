apiVersion: gitopsgen/v1
kind: Cluster
metadata:
  name: hall
spec:
  inventory:
    source: kubernetes
    file: nodes.json
    elastic: burst-[1-9]
  discovery:
    - source: model
      file: model.yaml
  overrides:
    - {nodes: gpu-2, group: leaf-2, reason: recabled}
    - {nodes: gpu-3, domain: nvl-1, subDomain: nvl-1.a, reason: wrong label}
    - {nodes: gpu-4, exclude: true, reason: runs no jobs}
    - {group: leaf-1, rename: rack-1, reason: the name on the rack}
    - {domain: nvl-3, rename: nvl-c, reason: the name on the rack}
  guards: {maxChangedShare: 0.5}
  outputs:
    nfd: {}
    nodeLabels: {}
    slurm:
      plugin: topology/block
    slinky:
      useDynamicNodes: true
      topologies:
        fabric: {clusterDefault: true}
        pool: {plugin: topology/block, blockSizes: [2], nodeSelector: {pool: a}}
    kwok: {profile: gb200}
    kueue: {}
    kai: {}
    volcano: {}
    graph: {}
    argocd:
      repoURL: https://git.example.com/fleet.git
      destination: {name: hall}
  stack: {service: eks, accelerator: gb200, intent: training}
