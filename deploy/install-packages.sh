#!/usr/bin/env bash
# Installs the missing packages of some groups in packages.txt, as root or through sudo.
# usage: deploy/install-packages.sh GROUP...
set -euo pipefail

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "Run this as root, or install: ${missing[*]}" >&2
        exit 1
    fi
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 \
        -o Acquire::Retries=3 -qq "$@"
}

is_installed() {
    [[ $(dpkg-query --show --showformat '${db:Status-Status} ' "$1" 2>/dev/null) =~ (^| )installed ]]
}

is_offered() {
    [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]
}

# first_that TEST 'a|b' prints the first alternative that passes the test.
first_that() {
    local name
    for name in ${2//[|?]/ }; do
        "$1" "$name" && echo "$name" && return
    done
    return 1
}

missing=()
while read -r group package command; do
    [[ -n $group && " $* " == *" $group "* ]] || continue
    [[ -n $command ]] && command -v "$command" >/dev/null && continue
    first_that is_installed "$package" >/dev/null || missing+=("$package")
done <"$(dirname "$0")/packages.txt"
((${#missing[@]})) || exit 0

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Going on, in the hope that you have: ${missing[*]}" >&2
    exit 0
fi

# One unreachable source fails the update, and the packages may well be in another.
apt_get update || true
wanted=()
for package in "${missing[@]}"; do
    if name=$(first_that is_offered "$package"); then
        wanted+=("$name")
    elif [[ $package == *\? ]]; then
        echo "This system does not offer ${package%\?}; what needs it is skipped." >&2
    else
        echo "This system does not offer $package. On Ubuntu, enable 'universe'." >&2
        exit 1
    fi
done
((${#wanted[@]})) || exit 0
echo "Installing ${wanted[*]}" >&2
apt_get install --yes --no-install-recommends "${wanted[@]}" >/dev/null
