#!/usr/bin/env bash
# Checks the shape of the source: a folder includes only what comes before it, no modules include
# each other in a circle, and no struct or enum is defined in two headers.
# usage: tests/lint/includes.sh [ROOT]
set -euo pipefail
cd "${1:-$(dirname "$0")/../..}"

# What each room may include besides base/. Only the store knows SQLite.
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
)

# The parts of a folder, lowest first. A part is a sub-folder/, a module, or * for the folder's
# other modules. It may include those before it. Parts joined by | may not include each other.
declare -A order_in=(
    [store]="* sqlite/|clickhouse/ ship/"
    [store/sqlite]="* read/|write/ retention/ engine"
    [diff]="* names/ side/ rows/ stats/ analysis/"
    [report]="formats.def options renderers escape width json/|text/ pictures/ *"
    [collector]="labels shard options config/ discovery/ target/ ingest/ scrape/ *"
    [server]="http/ push/|api/|alerts/ querier/ *"
    [cli]="* manual/"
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

# find_part FOLDER PATH sets `part` to the part of FOLDER that holds PATH, and `rank` to its
# position there, or to nothing for a sub-folder that is not listed.
find_part() {
    local rest=${2#"$1"/} ranks i
    read -r -a ranks <<<"${order_in[$1]-*}"
    [[ $rest == */* ]] && part=${rest%%/*}/ || part=${rest%.[ch]}
    [[ $part == */ || " ${ranks[*]} " == *" $part "* ]] || part="*"
    rank=""
    for i in "${!ranks[@]}"; do
        [[ "|${ranks[i]}|" != *"|$part|"* ]] || rank=$i
    done
}

# keeps_order FILE HEADER, for two paths in one room.
keeps_order() {
    local folder=${1%%/*} own_part own_rank
    while true; do
        find_part "$folder" "$1"
        own_part=$part own_rank=$rank
        find_part "$folder" "$2"
        [[ -n $rank && -n $own_rank ]] || return 1
        [[ $part == "$own_part" ]] || { ((rank < own_rank)) && return 0 || return 1; }
        [[ $part == */ ]] || return 0
        folder+=/${part%/}
    done
}

status=0
rooms=()
edges=()
for room in "${!may_include[@]}"; do
    [[ -d $room ]] || continue
    rooms+=("$room")
    while IFS=: read -r file line text; do
        header=${text#*[<\"]}
        header=${header%%[>\"]*}
        find_owner "$header"
        if [[ -n $owner && " base $room ${may_include[$room]} " != *" $owner "* ]]; then
            echo "$file:$line: $room may not include $header ($owner)"
            status=1
        elif [[ $owner == "$room" ]]; then
            from=${file%.[ch]} to=${header%.h}
            edges+=("${from%_private} ${to%_private}")
            keeps_order "$file" "$header" ||
                { echo "$file:$line: $header does not come before it in $room/" && status=1; }
        fi
    done < <(grep -rnE --include='*.[ch]' '^\s*#\s*include\s*[<"]' "$room")
done

# A module is NAME.c, NAME.h and NAME_private.h. tsort names those on a circle.
printf '%s\n' "${edges[@]}" | { tsort >/dev/null; } 2>&1 || status=1

if grep -rhoE --include='*.h' '^(typedef )?(struct|enum|union) \w+ \{' "${rooms[@]}" |
    awk '{ print $(NF - 1) ": defined in two headers" }' | sort | uniq --repeated | grep .; then
    status=1
fi
exit "$status"
