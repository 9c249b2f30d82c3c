#!/usr/bin/env bash
# Fuzzes the parsers with libFuzzer under ASan and UBSan, one on each processor.
# usage: tests/fuzz/run.sh SECONDS_EACH [NAME...]
#
# The NAME of NAME_fuzz.c starts from seeds/NAME. profile_fuzz.c runs once for each family of
# formats, as profile_FAMILY, and starts from the inputs that tests/profile/FAMILY_test.c builds.
# Corpora grow from run to run in build-address/corpus, and a failing input is kept beside them.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/support/sanitizers.sh
if [[ ! ${1:-} =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 SECONDS_EACH [NAME...]" >&2
    exit 2
fi
seconds=$1
shift
names=("$@")
if ((!${#names[@]})); then
    names=(profile_{pprof,wrapping,heap_text,stack_text,cpu_binary,folded,perf_script,v8})
    for seeds in tests/fuzz/seeds/*/; do
        names+=("$(basename "$seeds")")
    done
fi

fuzz() {
    local name=$1 target=${1}_fuzz corpus=$build/corpus/$1 log=$build/corpus/$1.log
    mkdir -p "$corpus"
    if [[ $name == profile_* ]]; then
        target=profile_fuzz
        FUZZ_SEEDS=$corpus sanitizer_run "$build/tests/${name}_test" >"$log" 2>&1
    else
        cp "tests/fuzz/seeds/$name"/* "$corpus" 2>"$log"
    fi && sanitizer_run "$build/tests/fuzz/$target" -max_total_time="$seconds" -max_len=4096 \
        -timeout=60 -artifact_prefix="$corpus." "$corpus" >"$log" 2>&1 &&
        echo "$name: $(tail -n 1 "$log")" && return
    printf 'Findings in %s:\n%s\n' "$name" "$(grep -v '^#[0-9]' "$log" | tail -n 150)" >&2
    return 1
}

targets=()
for name in "${names[@]}"; do
    if [[ $name == profile_* ]]; then
        targets+=(profile_fuzz "${name}_test")
    else
        targets+=("${name}_fuzz")
    fi
done
sanitizer_configure address
sanitizer_build "${targets[@]}"

export build seconds
export -f fuzz sanitizer_run
printf '%s\n' "${names[@]}" | xargs --max-procs "$(nproc)" -I NAME bash -c 'fuzz NAME' || exit 1
