#!/usr/bin/env bash
# Types into real shells, through a terminal, and checks what the Tab key makes of it.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
PAGES=$(dirname "$PPROF_DIFF")/manual/pages
export PAGES HOME=$scratch TERM=dumb
driver=$(realpath "$(dirname "$0")/type_into.zsh")
cd "$scratch"
touch heap.pb.gz

# What is typed before Tab, and the arguments that result.
cases=(
    'hist' 'history'
    'diff --min-ch' 'diff --min-change'
    'diff --by pack' 'diff --by package'
    'diff --format=mark' 'diff --format=markdown'
    'diff --all prev' 'diff --all previous'
    'diff latest hea' 'diff latest heap.pb.gz'
    'top -o hea' 'top -o heap.pb.gz'
    'list rel' 'list releases'
    'db pru' 'db prune'
    'collect --config hea' 'collect --config heap.pb.gz'
    'hea' 'heap.pb.gz'
    'heap.pb.gz heap.pb.gz --by sta' 'heap.pb.gz heap.pb.gz --by stack'
)

status=0
for shell in bash zsh; do
    for ((i = 0; i < ${#cases[@]}; i += 2)); do
        got=$(timeout 120 zsh -f "$driver" "$shell" "${cases[i]}")
        if [[ ${got%=} != "${cases[i + 1]}" ]]; then
            echo "$shell completes '${cases[i]}' to '$got', not to '${cases[i + 1]}'"
            status=1
        fi
    done
done
exit "$status"
