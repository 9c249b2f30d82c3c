#!/bin/bash
# Drives the HTML report and the web page in Chromium, and in Firefox. Arguments go to `node --test`.
set -euo pipefail
cd "$(dirname "$0")"
source ../support/skip.sh
# The headless shell has the same engine as the whole browser, and needs half the processor time.
export CHROMIUM=${CHROMIUM:-$(command -v chromium-headless-shell || command -v chromium)}
need_programs node npm "${CHROMIUM:-chromium}"
./install.sh
exec node --test --test-concurrency=1 --test-reporter=spec "$@" ./*.test.js
