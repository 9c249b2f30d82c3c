#!/bin/bash
# Asks the server what Grafana asks, and draws the answers with Grafana's flame graph. Arguments go
# to `node --test`.
set -euo pipefail
cd "$(dirname "$0")"
source ../support/skip.sh
export CHROMIUM=${CHROMIUM:-$(command -v chromium-headless-shell || command -v chromium)}
need_programs node npm "${CHROMIUM:-chromium}"
../browser/install.sh
../browser/install.sh "$PWD"
../browser/node_modules/.bin/tsc --project . # here, so that linting need not install the packages
exec node --test --test-concurrency=1 --test-reporter=spec "$@" ./*.test.js
