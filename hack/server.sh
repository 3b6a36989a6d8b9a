#!/usr/bin/env bash
# Prints a folder that holds etcd and the API server of a release, and installs them first if need be.
# Usage: hack/server.sh 1.30
set -euo pipefail
cd "$(dirname "$0")/.."
cache="${XDG_CACHE_HOME:-$HOME/.cache}/crdcel"

from_conda() {
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not on PATH, so $* cannot be installed from conda-forge." >&2
    echo "Install micromamba, or set KUBEBUILDER_ASSETS to a folder that holds etcd and kube-apiserver." >&2
    exit 1
  fi
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@" >&2
}

packaged() {
  prefix="$cache/kubernetes-$1"
  if [[ ! -x $prefix/bin/kube-apiserver || ! -x $prefix/bin/etcd || ! -x $prefix/bin/kubectl ]]; then
    from_conda "kubernetes-server=$1" "kubernetes-client=$1" etcd
  fi
}

# The newest kube-apiservers are not packaged, but the part that serves CRDs is a Go program of its own.
built() {
  local module=k8s.io/apiextensions-apiserver version=$1
  prefix="$cache/apiextensions-apiserver-$version"
  [[ -x $prefix/bin/etcd ]] || from_conda etcd
  [[ -x $prefix/bin/apiextensions-apiserver ]] || GOBIN="$prefix/bin" go install "$module@$version" >&2
}

case "${1:-}" in
  1.30) packaged 1.30.3 ;;
  1.31) packaged 1.31.4 ;;
  1.32) packaged 1.32.3 ;;
  1.33) packaged 1.33.4 ;;
  1.34) packaged 1.34.3 ;;
  1.35) built v0.35.12 ;;
  1.36) built v0.36.8 ;;
  1.37) built v0.37.2 ;;
  1.38) GOTOOLCHAIN=go1.27.3 built v0.38.0 ;;
  *) echo "usage: $0 RELEASE, from 1.30 to 1.38" >&2; exit 2 ;;
esac
echo "$prefix/bin"
