#!/usr/bin/env bash
# Installs what is needed, builds in build/, and runs every test.
# usage: tests/run.sh [CMAKE_OPTION...]
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/install-packages.sh build example package test
cmake -S . -B build "$@"
cmake --build build --parallel "$(nproc)" --target all tests

# End-to-end tests mostly wait, so one more than there are processors can run at a time.
status=0
ctest --test-dir build --output-on-failure --parallel $(($(nproc) + 1)) || status=$?
# ctest shows nothing of a test that passes, not even the parts that it left out.
grep -E -- '--- SKIP|skipped:' build/Testing/Temporary/LastTest.log || true
exit "$status"
