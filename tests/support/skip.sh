# shellcheck shell=bash
# For test scripts to source.

# Skips the script unless each program is on the PATH. Under CI=true it fails the script.
need_programs() {
    local program
    for program; do
        command -v "$program" >/dev/null && continue
        if [[ ${CI:-} == true ]]; then
            echo "this test needs $program, and may not skip under CI=true"
            exit 1
        fi
        echo "skipped: this test needs $program"
        exit 77
    done
}
