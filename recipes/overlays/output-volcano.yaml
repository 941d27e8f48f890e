description: The scheduler that reads the volcano output.
base: base
criteria: {output: volcano}
components:
  volcano:
    values:
      custom:
        # The chart's own list lacks network-topology-aware, which scores nodes by their HyperNodes.
        scheduler_config_override: |
          actions: enqueue, allocate, backfill
          tiers:
            - plugins: [{name: priority}, {name: gang}, {name: conformance}]
            - plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}, {name: binpack},
                        {name: network-topology-aware}]
