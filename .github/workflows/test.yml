name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        node: [20, 22, 24]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # These runners use cgroup v2, where the broken engines cannot be made. So CI is unset: the rest runs against
      # the runner's Docker, and the log ends with the name of each test left out. .ci/run has the broken engines.
      - name: Test, without the broken engines
        run: env -u CI npm test -- --check
