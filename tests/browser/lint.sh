#!/bin/bash
# Checks the format, style and types of the pages and their tests. With --fix it formats them first.
set -euo pipefail
cd "$(dirname "$0")/../.."
tests/browser/install.sh
PATH=$PWD/tests/browser/node_modules/.bin:$PATH

shopt -s nullglob
scripts=({report,server}/web/*.js tests/{browser,grafana}/*.js bench/*.mjs)
others=({report,server}/web/*.{css,ts})
mode=--check
[[ ${1:-} == --fix ]] && mode=--write

status=0
prettier "$mode" --print-width 100 --log-level warn "${scripts[@]}" "${others[@]}" || status=1
eslint --config tests/browser/eslint.config.js --max-warnings 0 "${scripts[@]}" || status=1
tsc --project tests/browser || status=1
exit $status
