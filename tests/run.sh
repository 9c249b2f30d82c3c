#!/usr/bin/env bash
# Installs what is needed, builds, and runs every test.
set -euo pipefail
cd "$(dirname "$0")/.."
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends build-essential cmake \
    pkg-config libsqlite3-dev zlib1g-dev libyaml-dev libcurl4-openssl-dev libprotobuf-c-dev \
    protobuf-c-compiler libpcre2-dev libjansson-dev libxxhash-dev libcmocka-dev libmicrohttpd-dev \
    libdw-dev golang-go
cmake -S . -B build -DPPROF_DIFF_WERROR=ON
cmake --build build --parallel "$(nproc)" --target tests
ctest --test-dir build --output-on-failure
