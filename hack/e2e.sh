#!/usr/bin/env bash
# Runs the tests that judge objects against real API servers. Arguments replace the default ones of go test.
# KUBE_VERSIONS chooses the releases; KUBEBUILDER_ASSETS names a server that is installed already.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ $# -eq 0 ]]; then
  # The packages with a test that starts a server.
  read -ra packages <<<"$(grep -rl --include='*_test.go' 'testkit\.Start\(APIServer\)\?(t)' pkg | xargs -n1 dirname | sort -u | sed 's|^|./|' | tr '\n' ' ')"
  set -- "${packages[@]}"
fi

run() {
  echo "== $1"
  KUBEBUILDER_ASSETS="$1" go test -tags e2e -count=1 -p 1 -parallel 6 -timeout 60m "${@:2}"
}

if [[ -n ${KUBEBUILDER_ASSETS:-} ]]; then
  run "$(cd "$KUBEBUILDER_ASSETS" && pwd)" "$@"
  exit
fi
for version in ${KUBE_VERSIONS:-1.30 1.34 1.37}; do
  assets=$(hack/server.sh "$version")
  run "$assets" "$@"
done
