# GitHub's Macs are VMs that cannot start VMs, so `make contract` has to be run on a real Mac.
name: macOS

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: 1.26.x
          check-latest: true
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: make dist
      - name: Check the signature
        run: codesign --display --entitlements - bin/porthole | grep com.apple.security.virtualization
      - run: go test ./harness/internal/machine/vm ./harness/internal/machine/vz ./images/install
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: dist
