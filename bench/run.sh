#!/usr/bin/env bash
# Measures speed and size; docs/performance.md explains the sections.
#
#   bench/run.sh [-pair BEFORE,AFTER]... [SECTION]...
#
# The peer is $PPROF, else the pprof of the Go on the PATH, which must be 1.24 or later.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/deploy/install-packages.sh" build example bench >&2
if [[ -z ${PPROF:-} ]]; then
    minor=$(go env GOVERSION | sed -E 's/^go1\.([0-9]+).*/\1/')
    if ((minor < 24)); then
        echo "bench: the peer must be from Go 1.24 or later; put one on the PATH, or set PPROF" >&2
        exit 2
    fi
    PPROF=$(go tool -n pprof)
fi
cmake -S "$root" -B "$root/build" >&2
cmake --build "$root/build" --parallel "$(nproc)" --target pprof-diff workload >&2
(cd "$root/bench/speed" && go build -o "$root/build/speed" .)
exec "$root/build/speed" -build "$root/build" -pprof "$PPROF" \
    -cluster-script "$root/deploy/clickhouse/local-cluster.sh" "$@"
