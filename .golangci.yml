version: "2"

run:
  allow-parallel-runners: true
  build-tags: [conformance, bench, soak, contract]

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - ginkgolinter
    - gocheckcompilerdirectives
    - gochecknoinits
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        clients:
          files: ["${config-path}/e2e/**", "${config-path}/pane/**"]
          deny:
            - {pkg: porthole/images, desc: "e2e and pane reach the harness only through harness/api"}
            - {pkg: porthole/vsockmcp, desc: "e2e and pane reach the harness only through harness/api"}
        harness:
          files: ["${config-path}/harness/**"]
          deny:
            - {pkg: porthole/pane, desc: "the pane is a client of the harness"}
        images:
          files: ["${config-path}/images/**"]
          deny:
            - {pkg: porthole/harness, desc: "imports run from harness to images to vsockmcp"}
            - {pkg: porthole/pane, desc: "imports run from harness to images to vsockmcp"}
        vsockmcp:
          files: ["${config-path}/vsockmcp/**"]
          deny:
            - {pkg: porthole/harness, desc: "imports run from harness to images to vsockmcp"}
            - {pkg: porthole/images, desc: "imports run from harness to images to vsockmcp"}
            - {pkg: porthole/pane, desc: "imports run from harness to images to vsockmcp"}
        specs:
          files: ["!${config-path}/e2e/**"]
          deny:
            - {pkg: porthole/e2e, desc: "nothing depends on the specs"}
        cdp:
          files: ["!${config-path}/harness/internal/browser/**", "!${config-path}/e2e/**"]
          deny:
            - {pkg: github.com/chromedp, desc: "only harness/internal/browser speaks CDP"}
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # ST1005: an error here is often a whole sentence that an agent or a person reads.
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022, -QF1001, -QF1008]
      dot-import-whitelist:
        - github.com/onsi/ginkgo/v2
        - github.com/onsi/gomega
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [porthole]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
