#!/bin/bash
# Installs the locked development packages of a directory, by default this script's, unless they are
# there already.
set -euo pipefail
cd "${1:-$(dirname "$0")}"
# The linters and the tests may call this at the same time.
exec 9<package.json
flock 9
if ! cmp -s package-lock.json node_modules/.installed-lock; then
    npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
    cp package-lock.json node_modules/.installed-lock
fi
