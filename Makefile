.DEFAULT_GOAL := help
.PHONY: help fuzz race caches superset durable kill folder patterns growth served build dist test property differential lint demo bench clean

GOLANGCI_VERSION := v2.12.2
GOLANGCI_LINT ?= .tools/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint

SEED ?= 0

LISTEN ?= 127.0.0.1:5433

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

SUPERSET ?= .tools/superset
SCREENSHOT ?= bin/superset.png

PEERS ?= .tools/peers
FUZZTIME ?= 10m
KILLS ?= 200
ROWS ?= 20000000
PATTERN_ROWS ?= 10000
WORKLOADS ?= filter enrich tumble hop lastn daily range sliding topn interval asof pattern

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-12s %s\n", $$1, $$2 }' Makefile

build: ## Build bin/freshet, one static file
	CGO_ENABLED=0 go build -trimpath -o bin/freshet ./cmd/freshet

dist: ## Build archives for Linux, macOS and Windows in dist/ (PLATFORMS, VERSION)
	deploy/dist.sh $(PLATFORMS)

test: ## Run all tests
	go test ./...

property: ## Compare 100,000 random queries with a naive model (SEED; 0 is a new one)
	go test ./sqltests/property -v -count=1 -timeout=0 -rapid.checks=47000 -rapid.seed=$(SEED)

differential: ## Compare 100,000 random expressions and queries with PostgreSQL (SEED; 0 is a new one)
	go test ./sqltests/differential -v -count=1 -timeout=0 -cases=100000 -seed=$(SEED)

fuzz: ## Fuzz the SQL parser, wire messages, CSV and log decoding, one after another (FUZZTIME each)
	go test ./cql -run '^$$' -fuzz FuzzParse -fuzztime $(FUZZTIME)
	go test ./pgwire -run '^$$' -fuzz FuzzMessages -fuzztime $(FUZZTIME)
	go test ./connectors/format -run '^$$' -fuzz 'FuzzDecode$$' -fuzztime $(FUZZTIME)
	go test ./engine/core/disk -run '^$$' -fuzz FuzzReplay -fuzztime $(FUZZTIME)

race: ## Mix DDL, inserts, subscriptions and cancels on 100 connections, under the race detector
	go test ./pgwire -race -count=1 -run TestCrowd -steps 30

lint: $(GOLANGCI_LINT) ## Run go vet and golangci-lint
	go vet ./...
	$(GOLANGCI_LINT) run --allow-serial-runners ./...

demo: build ## Serve a live feed and show a query's results; Ctrl-C ends it (LISTEN)
	@cat examples/demo/*.sql > bin/demo.sql
	@echo 'Once connected, try:  SELECT sensor_id, max(temperature) FROM readings [RANGE 1 MINUTE] GROUP BY 1;'
	@trap : INT; bin/freshet serve --memory --listen $(LISTEN) --init bin/demo.sql

# Flink also needs a JDK 17 on the PATH.
bench: build $(PEERS)/bin/duckdb ## Compare with Flink and DuckDB, then make served (ROWS, WORKLOADS, PEERS, BENCHFLAGS=--no-flink)
	python3 bench/compare.py --peers $(PEERS) --rows $(ROWS) --flink-rates bin/flink.json $(BENCHFLAGS) $(WORKLOADS)
	$(MAKE) served SERVEDFLAGS='-flink bin/flink.json'

patterns: build $(PEERS)/bin/duckdb ## Compare the rows of ten row patterns with Flink's (PATTERN_ROWS, PEERS)
	python3 -B bench/patterns.py --peers $(PEERS) --rows $(PATTERN_ROWS)

growth: build ## Measure time per event against window size, and memory against new keys
	go run ./bench/growth

served: build ## Measure a server over the wire (ROWS, WORKLOADS, PARTS; POSTGRES=URL to compare)
	go run ./bench/served -rows $(ROWS) -workloads '$(WORKLOADS)' -postgres '$(POSTGRES)' $(SERVEDFLAGS) $(PARTS)

caches: ## Compare joins with a cache, warm and cold, to a table and to a round trip for each event
	go test -tags bench ./bench/caches -bench . -benchtime 1x

.PHONY: nats
nats: build ## Compare a NATS source of JSON events with a bare consumer
	go run ./bench/nats

durable: build ## Measure durable COPY and restarts (ROWS)
	go run ./bench/durable -rows $(ROWS)

kill: ## Kill a server under load again and again, and check its data each time (KILLS)
	go test ./cmd/freshet -run TestKillUnderLoad -timeout 1h -kills $(KILLS)

.PHONY: chaos cluster
SEEDS ?= 1 2 3 4 5
ROUNDS ?= 20

chaos: ## Kill, pause and restart a cluster's nodes and NATS servers, and compare with one server (SEEDS, ROUNDS)
	for seed in $(SEEDS); do go test ./cluster -run TestChaos -v -timeout 1h -seed $$seed -rounds $(ROUNDS) || exit; done

cluster: build ## Measure a cluster's CPU for each event, each node's share, and the time of a failover
	go run ./bench/cluster

folder: ## Write the tests' stored data folder anew; only before its format is released
	go test ./engine/core/stored -run TestNoReleasedFieldHasGone -release
	go test ./sqltests/durable -run TestStoredFoldersOpen -release

superset: $(SUPERSET)/bin/superset ## Chart a live query in Apache Superset, driven in Chromium (SUPERSET, SCREENSHOT)
	@mkdir -p $(dir $(SCREENSHOT))
	go test ./sqltests/clients -v -count=1 -timeout=30m -run Superset -superset=$(abspath $<) -screenshot=$(abspath $(SCREENSHOT))

clean: ## Remove what was built and installed
	rm -rf bin dist .tools console/node_modules

$(GOLANGCI_LINT):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

$(PEERS)/bin/duckdb:
	@command -v micromamba > /dev/null || { echo 'Install micromamba, or set PEERS to a conda environment with apache-flink and duckdb-cli.' >&2; exit 1; }
	micromamba create -y -p $(abspath $(PEERS)) -c conda-forge apache-flink duckdb-cli

$(SUPERSET)/bin/superset:
	@command -v micromamba > /dev/null || { echo 'Install micromamba, or set SUPERSET to an environment with superset and psycopg2.' >&2; exit 1; }
	micromamba create -y -p $(abspath $(SUPERSET)) -c conda-forge superset=4.1 psycopg2 \
		'marshmallow<4' 'setuptools<81' 'flask-limiter<3.13' 'wtforms<3'
