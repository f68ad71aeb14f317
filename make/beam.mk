.PHONY: build-beam install-beam serve-beam test-beam measure-beam

BEAM := $(TOOLS)/prism $(TOOLS)/jars/spark/.installed $(TOOLS)/jars/flink/.installed $(TOOLS)/beam.test

# Beam's Java servers listen on every interface, so they get a network of their own
# that has only loopback. Where there is no such thing, their tests are skipped.
ALONE = $(if $(shell unshare -rn ip link set lo up 2>/dev/null && echo yes),unshare -rn sh -c 'ip link set lo up && exec "$$@"' -)

build-beam: ## Build bin/quarry-beam, which runs batch jobs on Spark or Flink
	CGO_ENABLED=0 go build $(STAMP) -o bin/quarry-beam ./harness/beam/cmd/quarry-beam

install-beam: ## Install quarry-beam into GOBIN
	CGO_ENABLED=0 go install $(STAMP) ./harness/beam/cmd/quarry-beam

serve-beam: $(TOOLS)/prism ## Run a Beam runner at localhost:8099, to try quarry-beam on
	$< -job_port 8099 -serve_http=false

test-beam: $(BEAM) $(TOOLS)/quarry $(TOOLS)/quarry-beam ## Compare answers on Prism, Spark and Flink with local ones
	cd harness/beam && $(ENGINES) $(ALONE) $(TOOLS)/beam.test -test.v

measure-beam: $(BEAM) ## Measure the beam profile, and time the batch jobs on Spark
	cd harness/beam && $(ENGINES) $(ALONE) $(TOOLS)/beam.test -test.run '^$$' -test.bench . -test.benchtime 1x

.PHONY: $(TOOLS)/quarry $(TOOLS)/quarry-beam $(TOOLS)/beam.test
$(TOOLS)/quarry:
	go build -o $@ ./cmd/quarry

$(TOOLS)/quarry-beam:
	go build -o $@ ./harness/beam/cmd/quarry-beam

$(TOOLS)/beam.test:
	go test -c -o $@ ./harness/beam

$(TOOLS)/prism: harness/beam/build-prism.sh go.mod
	harness/beam/build-prism.sh $@
