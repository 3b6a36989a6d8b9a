#!/usr/bin/env bash
# Installs crdcel in each of the four ways, from outside the checkout, and generates the quickstart's CRD with each.
# The tracked files, as they are now, are published as a tag of a scratch git repository.
set -euo pipefail
cd "$(dirname "$0")/.."

checkout=$PWD
module=github.com/crdcel/crdcel
stock=$(go list -m -f '{{.Version}}' sigs.k8s.io/controller-tools)
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
version=v0.0.1-install.test

if grep -q '^replace' go.mod; then
  echo "go.mod has a replace directive, which go install refuses" >&2
  exit 1
fi

mkdir "$work/repo"
git ls-files -z | tar --null -T - -cf - | tar -xf - -C "$work/repo"
git -C "$work/repo" init --quiet
git -C "$work/repo" add --all
git -C "$work/repo" -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet --message test
git -C "$work/repo" tag "$version"

# A module cache of its own keeps the made-up version out of the real one, which serves the dependencies.
GOPROXY="file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)"
GOFLAGS="$(go env GOFLAGS) -trimpath"
export GOPROXY GOFLAGS GOMODCACHE="$work/modules" GOPRIVATE=$module CGO_ENABLED=0
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$work/repo.insteadOf" GIT_CONFIG_VALUE_0="https://$module"

mkdir "$work/user"
cp -R testdata/examples/quickstart/api "$work/user"
cd "$work/user"
go mod init example.com/user
go get "k8s.io/apimachinery@$(cd "$checkout" && go list -m -f '{{.Version}}' k8s.io/apimachinery)"
go mod tidy

try() {
  echo "== $*"
  rm -rf crds
  "$@" crd paths=./... output:crd:dir=crds
  diff -r crds "$checkout/testdata/examples/quickstart/crds"
  grep -q "controller-gen.kubebuilder.io/version: $stock\$" crds/*.yaml
  diff <("$@" --version) <(printf 'crdcel %s\ncontroller-gen Version: %s\n' "$version" "$stock")
}

GOBIN="$work/bin" go install "$module/cmd/crdcel@$version"
try "$work/bin/crdcel"

try go run "$module/cmd/crdcel@$version"

go mod init -modfile=tools.mod example.com/user
go get -modfile=tools.mod -tool "$module/cmd/crdcel@$version"
try go tool -modfile=tools.mod crdcel

VERSION=$version DIST="$work/dist" PLATFORMS="$(go env GOOS)/$(go env GOARCH)" "$checkout/hack/dist.sh"
(cd "$work/dist" && { sha256sum --check checksums.txt || shasum -a 256 --check checksums.txt; } && tar -xzf ./*.tar.gz)
try "$work/dist/crdcel"

echo "4 passed, 0 failed"
