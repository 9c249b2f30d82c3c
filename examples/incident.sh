#!/usr/bin/env bash
# Acts out the incident of docs/incident.md in about a minute: the example service is steady, begins
# to leak, and is killed. Its store is left in DIRECTORY.
# usage: examples/incident.sh [DIRECTORY]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
program=${PPROF_DIFF:-$root/build/pprof-diff}
directory=$(realpath -m "${1:-$root/build/incident}")
export PPROF_DIFF_DB=$directory/history.db
address=127.0.0.1:0
shop='' collector=''

show() {
    printf '\n$ pprof-diff %s\n\n' "${*@Q}" | sed -E "s/'([[:alnum:]_./:-]+)'/\1/g"
    "$program" "$@"
}

start_shop() {
    local greeting
    exec {greeting}< <(GOMEMLIMIT=180MiB exec ./shop -listen "$address" -lifetime 5m -kill-at 200 "$@")
    shop=$!
    read -r -u "$greeting" _ _ _ _ address
    exec {greeting}<&-
}

wait_for_alert() {
    local tries alert
    for ((tries = 0; tries < 600; tries++)); do
        if alert=$(grep -m1 "\"alert\":\"$1\"" alerts.jsonl); then
            printf '\nAlert %s: %s\n' "$1" "$(grep -o '"summary":"[^"]*' <<<"$alert" | head -1 | cut -d'"' -f4)"
            return
        fi
        sleep 0.2
    done
    echo "The alert $1 did not come; see $directory/collector.log" >&2
    return 1
}

stop() {
    kill "$shop" "$collector" 2>/dev/null || true
    wait
}

mkdir -p "$directory"
(cd "$root/examples/go" && go build -buildvcs=false -tags release1.4 -o "$directory/shop" ./shop)
cd "$directory"
rm -f history.db history.db-*
: >alerts.jsonl
trap stop EXIT

start_shop -incident 15s
"$program" collect "shop=$address" --gc --interval 300ms --alert-interval 2s \
    --on-alert 'cat >>alerts.jsonl' 2>collector.log &
collector=$!
echo "The shop runs on $address. In 15 seconds, a partner begins to ask it for exports."
wait_for_alert leak
show leaks

wait "$shop" || true
start_shop
wait_for_alert death
show postmortem | tee postmortem.txt
last_heap=$(grep -o -m1 'snap:[0-9]*' postmortem.txt)
show source 'main.(*exporter).serve' "$last_heap" --source-path "$root/examples/go"
printf '\nTo look around: export PPROF_DIFF_DB=%q\n' "$PPROF_DIFF_DB"
