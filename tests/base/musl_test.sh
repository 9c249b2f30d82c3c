#!/usr/bin/env bash
# Every source compiles against musl's headers. Nothing is linked, because Debian has the other
# libraries for glibc only.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/support/skip.sh
source tests/support/skip.sh
need_programs musl-gcc

find base cli collector diff library profile report request server store -name '*.c' -print0 |
    xargs -0 musl-gcc -fsyntax-only -Wall -Werror -D_GNU_SOURCE -DPPROF_DIFF_VERSION='"0"' -I. \
        -Ilibrary -I"$(dirname "$PPROF_DIFF")/generated" -idirafter /usr/include \
        -idirafter "/usr/include/$(cc -print-multiarch)"
