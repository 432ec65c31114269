version: "2"

run:
  timeout: 10m
  build-tags: [bench]

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, misspell, nolintlint, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests misspell names on purpose, to check the hints.
      - {path: _test\.go, linters: [misspell]}
  settings:
    misspell:
      ignore-rules: [taht] # Tahiti Time
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point down:
    #   cmd > sqltests > pgwire, console, cluster > engine > exec, connectors > planner > catalog, windows > cql > internal
    # Tests may reach up, to drive a package through the layers above it.
    depguard:
      rules:
        sqltests:
          files: ["${base-path}/sqltests/**", "!$test"]
          deny:
            - {pkg: github.com/freshet-sql/freshet/cmd, desc: imports point down}
        pgwire:
          files: ["${base-path}/pgwire/**", "${base-path}/console/**", "${base-path}/cluster/**", "!$test"]
          deny:
            - {pkg: github.com/freshet-sql/freshet/cmd, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/sqltests, desc: imports point down}
        engine:
          files: ["${base-path}/engine/**", "!$test"]
          deny:
            - {pkg: github.com/freshet-sql/freshet/cmd, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/sqltests, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/pgwire, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/console, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/cluster, desc: imports point down}
        exec:
          files: ["${base-path}/exec/**", "${base-path}/connectors/**", "!$test"]
          deny:
            - {pkg: github.com/freshet-sql/freshet/cmd, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/sqltests, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/pgwire, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/console, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/cluster, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/engine, desc: imports point down}
        planner:
          files: ["${base-path}/planner/**", "!$test"]
          deny:
            - {pkg: github.com/freshet-sql/freshet/cmd, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/sqltests, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/pgwire, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/console, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/cluster, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/engine, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/exec, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/connectors, desc: imports point down}
        catalog:
          files: ["${base-path}/catalog/**", "${base-path}/windows/**", "!$test"]
          deny:
            - {pkg: github.com/freshet-sql/freshet/cmd, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/sqltests, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/pgwire, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/console, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/cluster, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/engine, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/exec, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/connectors, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/planner, desc: imports point down}
        cql:
          files: ["${base-path}/cql/**", "!$test"]
          deny:
            - {pkg: github.com/freshet-sql/freshet/cmd, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/sqltests, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/pgwire, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/console, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/cluster, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/engine, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/exec, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/connectors, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/planner, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/catalog, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/windows, desc: imports point down}
        internal:
          files: ["${base-path}/internal/**", "!$test"]
          deny:
            - {pkg: github.com/freshet-sql/freshet/cmd, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/sqltests, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/pgwire, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/console, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/cluster, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/engine, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/exec, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/connectors, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/planner, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/catalog, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/windows, desc: imports point down}
            - {pkg: github.com/freshet-sql/freshet/cql, desc: imports point down}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
