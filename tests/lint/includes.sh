#!/usr/bin/env bash
# Checks that each room includes only the rooms below it, and that only the store knows SQLite.
# usage: tests/lint/includes.sh [ROOT]
set -euo pipefail
cd "${1:-$(dirname "$0")/../..}"

declare -A may_include=(
    [base]=""
    [proto]=""
    [schema]=""
    [profile]="proto"
    [store]="profile schema sqlite"
    [diff]="store profile"
    [report]="diff store profile"
    [collector]="store profile"
    [request]="report diff collector store profile"
    [library]="request report diff"
    [server]="request report diff collector store profile proto"
    [cli]="server request report diff collector store profile"
    [manual]="cli"
)

# Sets `owner` to the room that a header belongs to, or to nothing.
find_owner() {
    case $1 in
    ../* | */../*) owner="a path with .." ;;
    sqlite3*.h) owner=sqlite ;;
    embedded/sql_*) owner=schema ;;
    *.pb-c.h) owner=proto ;;
    ?*/*) owner=${may_include[${1%%/*}]+${1%%/*}} ;;
    *) owner="" ;;
    esac
}

status=0
for room in "${!may_include[@]}"; do
    [[ -d $room ]] || continue
    while IFS=: read -r file line text; do
        header=${text#*[<\"]}
        header=${header%%[>\"]*}
        find_owner "$header"
        if [[ -n $owner && " base $room ${may_include[$room]} " != *" $owner "* ]]; then
            echo "$file:$line: $room may not include $header ($owner)"
            status=1
        fi
    done < <(grep -rnE --include='*.[ch]' '^\s*#\s*include\s*[<"]' "$room")
done
exit "$status"
