#!/usr/bin/env bash
# Writes a made-up pair of heap profiles into DIRECTORY, and their comparison in several formats.
# usage: examples/synthetic.sh [DIRECTORY]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
program=${PPROF_DIFF:-$root/build/pprof-diff}
directory=$(realpath -m "${1:-$root/build/synthetic}")

(cd "$root/examples/go" && go run -buildvcs=false ./synthetic "$directory")
cd "$directory"
"$program" before.pb.gz after.pb.gz --json diff.json --html diff.html | tee diff.txt
"$program" before.pb.gz after.pb.gz --format markdown -o diff.md
"$program" before.pb.gz after.pb.gz --format csv -o diff.csv
"$program" before.pb.gz after.pb.gz --format flamegraph -o flamegraph.svg
echo "The profiles and reports are in $directory" >&2
