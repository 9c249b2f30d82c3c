#!/usr/bin/env bash
# docs/commands.md is what the command tables say, and the man pages are well-formed and complete.
set -euo pipefail
pages=$(dirname "$PPROF_DIFF")/manual/pages

if ! diff -u "$(dirname "$0")/../../docs/commands.md" "$pages/commands.md"; then
    echo "To update docs/commands.md: cmake --build build --target update-docs"
    exit 1
fi

# The pages carry no date, so that builds are reproducible.
if mandoc -T lint -W warning "$pages"/man1/*.1 | grep -v 'missing date'; then
    exit 1
fi

commands=$("$PPROF_DIFF" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
[[ $commands == *collect* ]]
for command in $commands; do
    page=$(mandoc -T ascii -O width=900 "$pages/man1/pprof-diff-$command.1" | sed 's/.\x08//g')
    for flag in $("$PPROF_DIFF" "$command" --help | grep -oE -- '--[a-z][a-z-]+'); do
        [[ $page == *"$flag"* ]] || { echo "the man page of $command lacks $flag" && exit 1; }
    done
done
