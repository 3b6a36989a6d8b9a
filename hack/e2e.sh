#!/usr/bin/env bash
# Runs the tests that judge objects against real API servers. Arguments go to go test. Without a package among them,
# it runs all that have such tests.
# KUBE_VERSIONS chooses the releases; KUBEBUILDER_ASSETS names a server that is installed already.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ " $*" != *" ./"* ]]; then
  # The packages with a test that starts a server.
  read -ra packages <<<"$(grep -rl --include='*_test.go' 'servers\.Start\(APIServer\)\?(t)' pkg | xargs -n1 dirname | sort -u | sed 's|^|./|' | tr '\n' ' ')"
  # This one is slow, and uses no server.
  set -- "${packages[@]}" -skip TestNothingHarmlessHasAnExample "$@"
fi

run() {
  echo "== $1"
  # A server holds back each write to a CRD that is under five seconds old, so many tests go at once.
  KUBEBUILDER_ASSETS="$1" go test -vet=off -tags e2e -count=1 -p 1 -parallel 32 -timeout 60m "${@:2}"
}

if [[ -n ${KUBEBUILDER_ASSETS:-} ]]; then
  run "$(cd "$KUBEBUILDER_ASSETS" && pwd)" "$@"
  exit
fi

# A run spends much of its time waiting for its server, so two go at once. Each line starts with its release.
read -ra versions <<<"${KUBE_VERSIONS:-1.30 1.38}"
folders=()
for version in "${versions[@]}"; do
  folder=$(hack/server.sh "$version")
  folders+=("$folder")
done
status=0
for ((first = 0; first < ${#versions[@]}; first += 2)); do
  jobs=()
  for ((i = first; i < first + 2 && i < ${#versions[@]}; i++)); do
    (run "${folders[i]}" "$@" 2>&1 | while IFS= read -r line; do echo "${versions[i]}: $line"; done) &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do
    wait "$job" || status=1
  done
done
exit $status
