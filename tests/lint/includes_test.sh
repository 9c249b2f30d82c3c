#!/usr/bin/env bash
# The check of the source's shape accepts what points down and refuses the rest.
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

expect accepted diff/stats/a.c '#include "diff/rows/b.h"'
expect accepted diff/stats/a.c '#include "diff/result.h"'
expect accepted store/sqlite/engine.c '#include "store/sqlite/write/b.h"'
expect refused diff/rows/a.c '#include "diff/stats/b.h"'
expect refused diff/a.c '#include "diff/names/b.h"'
expect refused diff/unlisted/a.c '#include "diff/result.h"'
expect refused store/clickhouse/a.c '#include "store/sqlite/b.h"'
expect refused store/sqlite/a.c '#include "store/clickhouse/b.h"'
expect refused store/sqlite/read/a.c '#include "store/sqlite/retention/b.h"'
expect refused collector/options.h '#include "collector/collector.h"'

# expect_pair_refused SAID FILE LINE FILE LINE
expect_pair_refused() {
    local root
    root=$(mktemp -d -p "$scratch")
    mkdir "$root/base" "$root/diff"
    echo "$3" >"$root/$2"
    echo "$5" >"$root/$4"
    if "$check" "$root" >"$root/said" || ! grep -q "$1" "$root/said"; then
        echo "$2 and $4 were not refused with: $1"
        exit 1
    fi
}

expect_pair_refused diff/b diff/a.c '#include "diff/b.h"' diff/b.h '#include "diff/a.h"'
expect_pair_refused 'cell: defined in two' diff/a.h 'struct cell {' base/b.h 'enum cell { A };'
