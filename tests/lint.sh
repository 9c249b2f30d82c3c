#!/usr/bin/env bash
# Runs the linters on the whole project, or on the files and folders given.
# usage: tests/lint.sh [PATH...]
set -euo pipefail
cd "$(dirname "$0")/.."
paths=("$@")
failed=()

# lint 'PATTERN' COMMAND... hands the command the files whose names match, a few at a time.
lint() {
    local pattern=$1
    shift
    git ls-files --cached --others --exclude-standard -- "${paths[@]}" |
        { grep -E "$pattern" || true; } |
        xargs --no-run-if-empty --delimiter '\n' --max-args 8 --max-procs "$(nproc)" "$@" ||
        failed+=("$1")
}

is_wanted() {
    git ls-files -- "${paths[@]}" | grep -E "$1" >/dev/null
}

deploy/install-packages.sh build example lint
# clang-tidy needs the compiler's flags and the generated headers.
[[ -f build-lint/compile_commands.json ]] || cmake -S . -B build-lint >/dev/null
cmake --build build-lint --target proto >/dev/null

lint '\.[ch]$' clang-format --dry-run --Werror
# Clang 14 calls a variable unused when only its SCOPED cleanup uses it. GCC checks those instead.
lint '\.c$' clang-tidy -p build-lint --quiet --extra-arg=-I"$PWD/library" \
    --extra-arg=-fno-caret-diagnostics --extra-arg=-Wno-unused-variable
lint '\.sh$|^\.ci/run$|^deploy/debian/' shellcheck --external-sources --source-path=SCRIPTDIR
tests/lint/includes.sh || failed+=(includes)
tests/lint/skips.sh || failed+=(skips)

if is_wanted '\.go$'; then
    for module in $(git ls-files '*go.mod'); do
        (cd "$(dirname "$module")" && ! gofmt -l . | grep . && go vet ./...) || failed+=("$module")
    done
fi
if [[ -f tests/browser/lint.sh ]] && is_wanted '\.(m?js|css|html)$'; then
    bash tests/browser/lint.sh || failed+=(browser)
fi

if ((${#failed[@]})); then
    echo "Findings from: ${failed[*]}" >&2
    exit 1
fi
echo "The linters found nothing."
