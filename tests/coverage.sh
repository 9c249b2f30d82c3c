#!/usr/bin/env bash
# Runs the tests in build-coverage/, and prints the share of each room's lines that they ran.
# usage: tests/coverage.sh [CTEST_OPTION...]
set -euo pipefail
cd "$(dirname "$0")/.."
build="build-coverage"

deploy/install-packages.sh build example package test
cmake -S . -B $build -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG="-O1 --coverage" >&2
cmake --build $build --parallel "$(nproc)" --target all tests >&2
find $build -name '*.gcda' -delete
# These two build copies of their own, which count nothing.
ctest --test-dir $build --output-on-failure --parallel $(($(nproc) + 1)) \
    --exclude-regex '^e2e_(install|quickstart)$' "$@" >&2

for room in base profile store diff report collector request server cli library; do
    # The last line of gcov's summary is the total: "Lines executed:96.30% of 4000".
    total=$(find "$build/$room" -name '*.gcno' -exec gcov --no-output {} + 2>/dev/null | tail -n 1)
    printf '%-10s %s lines\n' "$room" "${total#*:}"
done
