#!/usr/bin/env bash
# Installs the last commit in each way that docs/install.md gives, then deletes the source and runs every job.
set -euo pipefail
export QUARRY_OFFLINE=1 QUARRY_DATA=
module=$(go list -m)
repository=$PWD
commit=$(git rev-parse HEAD)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

git clone --quiet "file://$repository" "$work/clone"
GOBIN=$work/installed make -C "$work/clone" install

make -C "$work/clone" dist PLATFORMS="$(go env GOOS)/$(go env GOARCH)"
mkdir "$work/unpacked"
tar -xzf "$work"/clone/dist/*.tar.gz -C "$work/unpacked" --strip-components 1
grep -q gonum.org/v1/gonum "$work/unpacked/NOTICES"

# The library page's program, as another module.
mkdir "$work/program"
awk '/^```go/ { n++; next } /^```/ && n == 1 { exit } n == 1' docs/library.md > "$work/program/main.go"
awk '/^```text/ { n++; next } /^```/ && n == 1 { exit } n == 1' docs/library.md > "$work/program/want"
(
  cd "$work/program"
  go mod init example.com/program
  go mod edit -require "$module@v0.0.0" -replace "$module=../clone"
  go mod tidy
  go run . | diff want -
)
rm -rf "$work/clone"

(
  export GOBIN=$work/fetched GOPRIVATE=$module GIT_CONFIG_COUNT=1
  export GIT_CONFIG_KEY_0="url.file://$repository.insteadOf" GIT_CONFIG_VALUE_0="https://$module"
  go install "$module/cmd/quarry@$commit" "$module/harness/beam/cmd/quarry-beam@$commit"
  "$GOBIN/quarry-beam" --version
  if go version -m "$GOBIN/quarry" | grep -E 'apache/beam|gocloud.dev'; then
    echo "quarry must not link these modules" >&2
    exit 1
  fi

  mkdir "$work/importer"
  cd "$work/importer"
  go mod init example.com/importer
  printf 'package importer\n\nimport _ "%s/harness/beam"\n' "$module" > importer.go
  go get "$module/harness/beam@$commit"
  go build .
)

mkdir "$work/elsewhere"
cd "$work/elsewhere"
export XDG_CACHE_HOME=$PWD/cache
awk 'BEGIN { print "x,y,kind"; for (i = 0; i < 600; i++) print i % 2 * 10 + rand() "," rand() "," (i % 2 ? "far" : "near") }' > table.csv
awk 'BEGIN { for (i = 0; i < 600; i++) printf "192.0.2.%d - - [03/Feb/2025:10:%02d:00 +0000] \"GET /%d HTTP/1.1\" 200 %d\n", i % 50, i / 10, i % 7, i }' > access.log
for way in installed unpacked fetched; do
  quarry=$work/$way/quarry
  "$quarry" --version
  "$quarry" logs access.log --json | grep -Eq '"parsed": ?600'
  "$quarry" visitors access.log --json | grep -Eq '"visits": ?50'
  "$quarry" dedup access.log --json | grep -Eq '"kept": ?1\b'
  "$quarry" kmeans table.csv --save table.model --plot table.png --json | grep -Eq '"k": ?2'
  "$quarry" predict table.model table.csv --json | grep -Eq '"rows": ?600'
  "$quarry" dbscan table.csv --eps 1 --json | grep -Eq '"clusters": ?2'
  "$quarry" stream table.csv --eps 1 --json | grep -Eq '"clusters": ?2'
  "$quarry" knn --train table.csv --test table.csv --json | grep -Eq '"accuracy": ?1\b'
  "$quarry" scale -- kmeans table.csv | grep -q speedup
  "$quarry" figures --quick --out "$way" > /dev/null
  test -s "$way/report.html"
done
echo "Each installed quarry ran every job."
