# Resolves, renders and validates the stack of every combination of criteria, whether or not a cluster uses it.
name: Nightly

on:
  schedule:
    # GitHub delays and drops most runs on the hour.
    - cron: "41 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  combinations:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make test-combinations
