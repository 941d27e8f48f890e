name: CI

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # The real programs are Debian's builds, and some of their tests make network namespaces.
    container:
      image: python:3.11-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: .ci/run
        env:
          # The upstream samples are not in this repository. Set the variable where a runner has them.
          GITOPSGEN_REQUIRE_SHARED: ${{ vars.GITOPSGEN_REQUIRE_SHARED }}
