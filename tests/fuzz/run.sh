#!/usr/bin/env bash
# Fuzzes the parsers with libFuzzer under ASan and UBSan, one at a time.
# usage: tests/fuzz/run.sh SECONDS_EACH [NAME...]
#
# The NAME of NAME_fuzz.c starts from seeds/NAME. profile_fuzz.c runs once for each family of
# formats, as profile_FAMILY, and starts from the inputs that tests/profile/FAMILY_test.c builds.
# Corpora grow from run to run in build-fuzz/corpus, and a failing input is kept beside them.
set -euo pipefail
cd "$(dirname "$0")/../.."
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

build="build-fuzz"
deploy/install-packages.sh build fuzz test
cmake -S . -B $build -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-O1 \
    -DPPROF_DIFF_SANITIZE=address,undefined,fuzzer-no-link >/dev/null

# Older sanitizer runtimes crash on kernels that randomize addresses widely.
launcher=(setarch --addr-no-randomize)
"${launcher[@]}" true 2>/dev/null || launcher=()

make_targets() {
    cmake --build $build --parallel "$(nproc)" --target "$@" >$build/build.log 2>&1 ||
        { cat $build/build.log >&2 && exit 1; }
}

failed=()
for name in "${names[@]}"; do
    corpus=$build/corpus/$name log=$build/corpus/$name.log
    mkdir -p "$corpus"
    if [[ $name == profile_* ]]; then
        target=profile_fuzz
        make_targets $target "${name}_test"
        FUZZ_SEEDS=$corpus "${launcher[@]}" "$build/tests/${name}_test" >"$log" 2>&1 ||
            { cat "$log" >&2 && exit 1; }
    else
        target=${name}_fuzz
        make_targets "$target"
        cp "tests/fuzz/seeds/$name"/* "$corpus"
    fi
    TIMEFORMAT="$name: %0U s of user and %0S s of system CPU"
    if time UBSAN_OPTIONS=print_stacktrace=1 "${launcher[@]}" "$build/tests/fuzz/$target" \
        -max_total_time="$seconds" -max_len=4096 -timeout=60 -artifact_prefix="$corpus." \
        "$corpus" >"$log" 2>&1; then
        tail -n 1 "$log"
    else
        grep -v '^#[0-9]' "$log" | tail -n 60
        failed+=("$name")
    fi
done

if ((${#failed[@]})); then
    echo "Findings in: ${failed[*]}" >&2
    exit 1
fi
