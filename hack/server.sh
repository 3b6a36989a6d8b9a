#!/usr/bin/env bash
# Prints a folder that holds etcd, kube-apiserver and kubectl of a release, and installs them first if need be.
# Usage: hack/server.sh 1.30
set -euo pipefail

case "${1:-}" in
  1.30) release=1.30.3 ;;
  1.31) release=1.31.4 ;;
  1.32) release=1.32.3 ;;
  1.33) release=1.33.4 ;;
  1.34) release=1.34.3 ;;
  *) echo "usage: $0 1.30|1.31|1.32|1.33|1.34" >&2; exit 2 ;;
esac

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/crdcel/kubernetes-$release"
if [[ ! -x $prefix/bin/kube-apiserver || ! -x $prefix/bin/etcd || ! -x $prefix/bin/kubectl ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not on PATH, so kube-apiserver $release and etcd cannot be installed from conda-forge." >&2
    echo "Install micromamba, or set KUBEBUILDER_ASSETS to a folder that holds etcd and kube-apiserver." >&2
    exit 1
  fi
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge \
    "kubernetes-server=$release" "kubernetes-client=$release" etcd >&2
fi
echo "$prefix/bin"
