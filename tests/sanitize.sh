#!/usr/bin/env bash
# Runs tests under sanitizers, in a build directory of their own: `address` looks for memory errors,
# leaks and undefined behaviour, and `thread` for data races in the parts that have threads.
# usage: tests/sanitize.sh address|thread [CTEST_OPTION...]
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1:-} in
address)
    directory=build-asan sanitizers=address,undefined
    chosen='^(base|profile|store|diff|report|collector|request|server|cli|library)_|^e2e_(main|pprof)$'
    ;;
thread)
    directory=build-tsan sanitizers=thread
    chosen='^(collector|server)_|^e2e_(collector|server)$'
    ;;
*)
    echo "usage: $0 address|thread [CTEST_OPTION...]" >&2
    exit 2
    ;;
esac
shift

deploy/install-packages.sh build example test
cmake -S . -B "$directory" -DPPROF_DIFF_SANITIZE="$sanitizers" -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_C_FLAGS_DEBUG=-O1
cmake --build "$directory" --parallel "$(nproc)" --target tests

# Older sanitizer runtimes crash on kernels that randomize addresses widely.
launcher=(setarch --addr-no-randomize)
"${launcher[@]}" true 2>/dev/null || launcher=()
UBSAN_OPTIONS=print_stacktrace=1 TSAN_OPTIONS=halt_on_error=1 "${launcher[@]}" \
    ctest --test-dir "$directory" --output-on-failure --no-tests=error \
    --parallel $(($(nproc) + 1)) --tests-regex "$chosen" "$@"
