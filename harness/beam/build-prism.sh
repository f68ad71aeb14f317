#!/bin/sh
# build-prism.sh OUTPUT builds Beam's Prism runner so that it listens on loopback.
# Prism takes jobs without authentication on every interface and has no option
# for the address, so this builds a copy of its packages with that line changed.
set -eu
output=$1
cd "$(dirname "$0")"
trap 'rm -rf .prism' EXIT

beam=github.com/apache/beam/sdks/v2
copy=$(go list -m)/harness/beam/.prism
go mod download $beam
source=$(go list -m -f '{{.Dir}}' $beam)/go
rm -rf .prism
mkdir .prism
cp -R "$source/pkg/beam/runners/prism" "$source/pkg/beam/internal/errors" .prism/
cp -R "$source/cmd/prism" .prism/main
chmod -R u+w .prism
find .prism -name '*.go' -exec sed -i.orig \
	-e "s#\"$beam/go/pkg/beam/runners/prism#\"$copy/prism#" \
	-e "s#\"$beam/go/pkg/beam/internal/errors#\"$copy/errors#" \
	-e 's#net.Listen("tcp", fmt.Sprintf(":%d"#net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d"#' {} +
grep -q 'net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d"' .prism/prism/internal/jobservices/server.go
go build -o "$output" ./.prism/main
