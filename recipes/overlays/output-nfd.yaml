description: The NFD that reads the nfd output.
base: base
criteria: {output: nfd}
components:
  node-feature-discovery:
    values:
      featureGates: {NodeFeatureGroupAPI: true}
