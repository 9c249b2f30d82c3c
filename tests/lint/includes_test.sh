#!/usr/bin/env bash
# The check of include direction accepts what points down and refuses the rest.
set -euo pipefail
check=$(realpath "$(dirname "$0")/includes.sh")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# expect accepted|refused FILE LINE
expect() {
    local root outcome=accepted
    root=$(mktemp -d -p "$scratch")
    mkdir -p "$root/$(dirname "$2")"
    echo "$3" >"$root/$2"
    "$check" "$root" >"$root/said" || { grep -q "^$2:1: " "$root/said" && outcome=refused; }
    [[ $outcome == "$1" ]] || { echo "$3 in $2 was $outcome" && exit 1; }
}

expect accepted diff/a.c '#include "store/store.h"'
expect accepted diff/a.c '#include <sys/stat.h>'
expect accepted store/sqlite/a.c '#include <sqlite3.h>'
expect refused base/a.h '#include "store/store.h"'
expect refused collector/deep/a.c '#  include "diff/result.h" /* for alerts */'
expect refused diff/a.c '#include <sqlite3.h>'
expect refused diff/a.c '#include "embedded/sql_sqlite.h"'
expect refused store/a.c '#include "../diff/result.h"'
