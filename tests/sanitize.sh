#!/usr/bin/env bash
# Runs tests under sanitizers, in a build directory of their own: `address` looks for memory errors,
# leaks and undefined behaviour, and `thread` for data races in the parts that have threads.
# usage: tests/sanitize.sh address|thread [CTEST_OPTION...]
set -euo pipefail
cd "$(dirname "$0")/.."
source tests/support/sanitizers.sh

case ${1:-} in
address) chosen='_test$|^e2e_(main|pprof)$' ;;
thread) chosen='^(collector|server)_|^e2e_(collector|server)$' ;;
*)
    echo "usage: $0 address|thread [CTEST_OPTION...]" >&2
    exit 2
    ;;
esac
sanitizer_configure "$1"
shift
selection=(--test-dir "$build" --tests-regex "$chosen" --label-exclude script "$@")

# Only what will run is built. A test in C has the name of its target.
mapfile -t programs < <(ctest "${selection[@]}" --show-only | sed -n 's/^ *Test *#.*: \(.*_test\)$/\1/p')
sanitizer_build pprof-diff "${programs[@]}"
sanitizer_run ctest --output-on-failure --no-tests=error --parallel $(($(nproc) + 1)) "${selection[@]}"
