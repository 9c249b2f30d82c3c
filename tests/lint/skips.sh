#!/usr/bin/env bash
# Checks that tests skip only through the helpers, which refuse to under CI=true.
set -euo pipefail
cd "$(dirname "$0")/.."

if git grep --untracked -nE '\b(skip|Skipf?|SkipNow)\(|\bskip:|\bexit 77\b' -- '*.[ch]' '*.go' '*.js' '*.sh' \
    ':!support/test.c' ':!e2e/harness/skip.go' ':!browser/harness.js' ':!support/skip.sh' ':!lint/skips.sh'; then
    echo 'Skip through one of the helpers in docs/testing.md, "Skipped tests".'
    exit 1
fi
