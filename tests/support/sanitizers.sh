# shellcheck shell=bash
# The two builds with sanitizers, for scripts that run at the top of the source tree.

# sanitizer_configure address|thread sets `build` to that build's directory. It waits while
# another script uses the directory, and then keeps it until this one ends.
sanitizer_configure() {
    local options
    case $1 in
    # The fuzzers need Clang, and share this build with the tests.
    address) options=(-DCMAKE_C_COMPILER=clang -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld
        "-DPPROF_DIFF_SANITIZE=address,undefined,fuzzer-no-link") ;;
    thread) options=(-DPPROF_DIFF_SANITIZE=thread) ;;
    esac
    build=build-$1
    mkdir -p "$build"
    exec 9<"$build"
    flock 9
    deploy/install-packages.sh build example test sanitize
    cmake -S . -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-O1 \
        "${options[@]}" >/dev/null
}

# sanitizer_build TARGET...
sanitizer_build() {
    cmake --build "$build" --parallel "$(nproc)" --target "$@" -- --quiet
}

# sanitizer_run COMMAND...
sanitizer_run() {
    # Older sanitizer runtimes crash on kernels that randomize addresses widely.
    local launcher=(setarch --addr-no-randomize)
    "${launcher[@]}" true 2>/dev/null || launcher=()
    UBSAN_OPTIONS=print_stacktrace=1 TSAN_OPTIONS=halt_on_error=1 "${launcher[@]}" "$@" 9<&-
}
