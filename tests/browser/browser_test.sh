#!/bin/bash
# Drives the HTML report and the web page in Chromium. Arguments go to `node --test`.
set -euo pipefail
cd "$(dirname "$0")"
for program in node npm "${CHROMIUM:-chromium}"; do
    if ! command -v "$program" >/dev/null; then
        echo "skipped: $program is not installed"
        exit 77
    fi
done
./install.sh
exec node --test --test-concurrency=1 --test-reporter=spec "$@" ./*.test.js
