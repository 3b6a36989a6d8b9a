#!/usr/bin/env bash
# Compares the exported Go packages with the exports in hack/api, which are those of commit 87ce0eb.
# hack/api/removed.txt holds the changes that are meant. Each has its upgrade step in CHANGELOG.md.
# Usage: hack/apidiff.sh APIDIFF
#
# To write an export, run this in a checkout of the release: GOFLAGS=-trimpath apidiff -w NAME.export ./PACKAGE
set -euo pipefail
cd "$(dirname "$0")/.."

status=0
for package in markers pkg/cli pkg/crdtest pkg/diag pkg/generator pkg/rule; do
  # apidiff exits with 0 whatever it finds.
  changes=$("$1" -incompatible "hack/api/${package##*/}.export" "./$package")
  if [[ -n $changes ]] && broken=$(grep -vxFf hack/api/removed.txt <<<"$changes"); then
    printf '%s:\n%s\n' "$package" "$broken" >&2
    status=1
  fi
done
exit $status
