#!/usr/bin/env bash
# Builds an archive for each platform, and their checksums, in dist/.
# VERSION defaults to what git describes, PLATFORMS to all that are supported, and DIST to dist.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo devel)}
platforms=${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64}
dist=${DIST:-dist}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$dist"
dist=$(cd "$dist" && pwd)
rm -f "$dist"/crdcel_*.tar.gz "$dist"/crdcel_*.zip "$dist/checksums.txt"

for platform in $platforms; do
  name="crdcel_${version}_${platform/\//_}"
  mkdir "$stage/$name"
  cp LICENSE README.md "$stage/$name"
  CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} go build -trimpath \
    -ldflags "-s -w -X github.com/crdcel/crdcel/pkg/cli.version=$version" -o "$stage/$name/" ./cmd/crdcel
  if [[ $platform == windows/* ]]; then
    go run ./hack/zip "$stage/$name" "$dist/$name.zip"
  else
    tar -czf "$dist/$name.tar.gz" -C "$stage/$name" crdcel LICENSE README.md
  fi
  echo "built $name"
done

cd "$dist"
if command -v sha256sum >/dev/null; then sha256sum crdcel_*; else shasum -a 256 crdcel_*; fi >checksums.txt
