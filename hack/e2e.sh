#!/usr/bin/env bash
# Runs the tests that judge objects against real API servers. Arguments replace the default ones of go test.
# KUBE_VERSIONS chooses the releases; KUBEBUILDER_ASSETS names a server that is installed already.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ $# -eq 0 ]]; then
  # The packages with a test that starts a server.
  read -ra packages <<<"$(grep -rl --include='*_test.go' 'servers\.Start\(APIServer\)\?(t)' pkg | xargs -n1 dirname | sort -u | sed 's|^|./|' | tr '\n' ' ')"
  # This one is slow, and uses no server.
  set -- "${packages[@]}" -skip TestNothingHarmlessHasAnExample
fi

run() {
  echo "== $1"
  KUBEBUILDER_ASSETS="$1" go test -tags e2e -count=1 -p 1 -parallel 6 -timeout 60m "${@:2}"
}

if [[ -n ${KUBEBUILDER_ASSETS:-} ]]; then
  run "$(cd "$KUBEBUILDER_ASSETS" && pwd)" "$@"
  exit
fi

# A run spends much of its time waiting for its server, so two go at once. Each line starts with its release.
read -ra versions <<<"${KUBE_VERSIONS:-1.30 1.34 1.38}"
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
