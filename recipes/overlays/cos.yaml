description: Container-Optimized OS nodes.
base: base
criteria: {os: cos}
constraints: {os: cos}
