version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
  exclusions:
    presets: [std-error-handling]
    rules:
      # avo's assembly language is meant to be dot-imported.
      - {path: internal/(kernel|scan)/generate/, text: dot.import|ST1001}
  settings:
    depguard:
      rules:
        algos:
          files: ["**/algos/**", "!$test"]
          deny:
            - {pkg: os, desc: the library knows nothing of files}
            - {pkg: github.com/quarry/quarry/data, desc: the library knows nothing of files}
            - {pkg: github.com/quarry/quarry/harness, desc: imports run from harness to data to algos}
        data:
          files: ["**/data/**", "!$test"]
          deny:
            - {pkg: github.com/quarry/quarry/harness, desc: imports run from harness to data to algos}
        commands:
          files: ["!**/cmd/**"]
          deny:
            - {pkg: github.com/quarry/quarry/cmd, desc: nothing imports the commands}
            - {pkg: github.com/spf13/cobra, desc: commands live under cmd}
        beam:
          files: ["!**/harness/beam/**"]
          deny:
            - {pkg: github.com/quarry/quarry/harness/beam, desc: only quarry-beam links Beam}
            - {pkg: github.com/apache/beam, desc: only quarry-beam links Beam}
            - {pkg: gocloud.dev, desc: reach object stores through data/objects}
        plots:
          files: ["!**/harness/chart/**"]
          deny:
            - {pkg: gonum.org/v1/plot, desc: draw through harness/chart}
        frames:
          files: ["!**/harness/results/**", "!**/harness/show/**"]
          deny:
            - {pkg: github.com/go-gota/gota, desc: gota changes values; use harness/results}
            - {pkg: github.com/janpfeifer/gonb, desc: display through harness/show}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/quarry/quarry]
