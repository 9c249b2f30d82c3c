#!/usr/bin/env bash
# Installs what is needed, builds pprof-diff, and shows it at work: on three releases of the example
# service, or on your own services if you name them.
#
# usage: deploy/quickstart.sh [[SERVICE=]URL...]
#
# PPROF_DIFF names a program that is already built, and PPROF_DIFF_DB the store for your services.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
program=${PPROF_DIFF:-$root/build/pprof-diff}
work=${QUICKSTART_DIRECTORY:-$root/build/quickstart}
releases=(release-1.3 release-1.4 release-1.5)
rounds=26 # a leak verdict needs 16 after the warm-up
replicas=()

heading() {
    printf '\n==> %s\n' "$*"
}

show() {
    printf '\n$ pprof-diff %s\n\n' "$*"
    "$program" "$@"
}

# Runs a command, and shows the end of its output only if it fails.
quietly() {
    "$@" >"$work/last.log" 2>&1 && return
    local status=$?
    tail -n 30 "$work/last.log" >&2
    return "$status"
}

build_program() {
    heading "Building pprof-diff, which takes a minute or two"
    "$root/deploy/install-packages.sh" build
    quietly cmake -S "$root" -B "$root/build"
    quietly cmake --build "$root/build" --parallel "$(nproc)"
}

build_example() {
    heading "Building the example: ${releases[*]}"
    "$root/deploy/install-packages.sh" example
    for release in "${releases[@]}"; do
        (cd "$root/examples/go" &&
            go build -buildvcs=false -tags "${release/-/}" -o "$work/shop-$release" ./shop)
    done
}

# Starts one replica on each of `addresses`, and replaces those by the ones that they took.
start_replicas() {
    local i greeting
    for i in "${!addresses[@]}"; do
        exec {greeting}< <(exec "$work/shop-$1" -listen "${addresses[i]}" -lifetime 5m)
        replicas+=($!)
        read -r -u "$greeting" _ _ _ _ "addresses[i]"
        exec {greeting}<&-
    done
}

stop_replicas() {
    ((${#replicas[@]})) || return 0
    kill "${replicas[@]}" 2>/dev/null || true
    wait "${replicas[@]}" 2>/dev/null || true
    replicas=()
}

collect() {
    quietly "$program" collect --gc --profiles heap,goroutine "$@"
}

# These processes are seconds old. A deploy that fails or is undecided is no error of this script's.
show_gate() {
    show gate "$@" --min-age 5s || (($? != 2))
}

show_example() {
    export PPROF_DIFF_DB=$work/example.db
    rm -f "$PPROF_DIFF_DB" "$PPROF_DIFF_DB"-*
    local addresses=(127.0.0.1:0 127.0.0.1:0 127.0.0.1:0)
    trap stop_replicas EXIT
    for release in "${releases[@]}"; do
        start_replicas "$release"
        heading "Collecting from $release for ten seconds: ${addresses[*]}"
        collect --count "$rounds" --interval 400ms "${addresses[@]/#/shop=}"
        stop_replicas
    done
    show history --since release-1.3
    show leaks release-1.5
    show diff release-1.4 release-1.5
    show_gate release-1.4 release-1.5
}

# With one release so far, the two halves of the collection stand in for two releases.
show_service() {
    local service=$1 start=$2 middle=$3
    if "$program" top previous --service "$service" >/dev/null 2>&1; then
        show diff previous current --service "$service"
    else
        show top current --service "$service" --top 10
        show diff "$start..$middle" "$middle..now" --service "$service"
    fi
    show leaks "$start..now" --service "$service"
    show_gate --service "$service"
}

show_own_services() {
    export PPROF_DIFF_DB=${PPROF_DIFF_DB:-$work/history.db}
    local start middle services service
    # Status 1 says that some target never answered. The others are still worth showing.
    collect --once "$@" || (($? == 1))
    mapfile -t services < <("$program" list services --format csv | tail -n +2 | cut -d, -f1)
    if ((${#services[@]} == 0)); then
        echo "Nothing was collected. Does the service run, and import net/http/pprof?" >&2
        exit 1
    fi
    start=$(date -u +%FT%T)
    middle=$(date -u +%FT%T --date "+$((rounds / 2)) seconds")
    heading "Collecting for $rounds seconds, with a garbage collection for each heap profile"
    collect --count "$rounds" --interval 1s "$@" || (($? == 1))
    show history
    for service in "${services[@]}"; do
        show_service "$service" "$start" "$middle"
    done
    heading "Run this again after a deploy, or leave 'pprof-diff collect' running."
}

offer_page() {
    local answer line url
    [[ -t 0 && -t 1 ]] || return 0
    read -r -p $'\nOpen the web page on this data? [y/N] ' answer || return 0
    [[ $answer == [Yy]* ]] || return 0
    "$program" serve --listen 127.0.0.1:0 2>&1 | while read -r line; do
        if [[ $line =~ url=(http[^ ]*) ]]; then
            url=${BASH_REMATCH[1]}
            echo "The page is at $url until you press Ctrl-C."
            xdg-open "$url" </dev/null >/dev/null 2>&1 &
        elif [[ $line != *level=info* ]]; then
            echo "$line" >&2
        fi
    done
}

if [[ ${1:-} == -* ]]; then
    sed -n '2,/^[^#]/s/^# \?//p' "$0"
    [[ $1 == -h || $1 == --help ]] && exit 0
    exit 2
fi
mkdir -p "$work"
[[ -n ${PPROF_DIFF:-} ]] || build_program
if (($#)); then
    show_own_services "$@"
else
    build_example
    show_example
fi
heading "To go on from here:"
printf '    export PPROF_DIFF_DB=%q\n    %q --help\n    %q serve\n' \
    "$PPROF_DIFF_DB" "$program" "$program"
offer_page
