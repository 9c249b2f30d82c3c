/* Real programs are compiled, run under real profilers, and their frames named from the binary. */
#include "base/subprocess.h"
#include "base/units.h"
#include "tests/support/parsing.h"

#include <stdio.h>

/* grow() allocates 64 MiB at line 4, inlined into keep() at line 6, which main() calls at line 8.
 */
static const char heap_program[] =
    "#include <stdlib.h>\n"
    "void *volatile kept;\n"
    "static inline __attribute__((always_inline)) void grow(void) {\n"
    "    kept = malloc(64 << 20); }\n"
    "__attribute__((noinline)) void keep(void) {\n"
    "    grow(); }\n"
    "int main(void) {\n"
    "    keep();\n"
    "    return kept == NULL; }\n";

static const char busy_program[] =
    "#include <time.h>\n"
    "__attribute__((noinline)) void spin(void) { for (volatile int i = 0; i < 100000; i++); }\n"
    "int main(void) { while (clock() < CLOCKS_PER_SEC / 5) spin(); }\n";

#define WITH_LINES "main:8;keep:6;+grow:4 "

/* GCC 12's leak checker misreads the thread-local storage of a library that is loaded late, as
 * libdw is, and crashes at exit. */
const char *__asan_default_options(void) // NOLINT(readability-identifier-naming)
{
    return "intercept_tls_get_addr=0";
}

static struct error *shell(struct fixture *fixture, const char *command)
{
    SCOPED(buffer_release) struct buffer output = {0};
    const char *script = arena_printf(&fixture->arena, "cd \"$0\" && %s", command);
    const char *const arguments[] = {"sh", "-c", script, fixture->directory, NULL};
    return subprocess_run(&(struct subprocess_call){.arguments = arguments,
                                                    .timeout_ns = 5 * MINUTE_NS,
                                                    .max_output_bytes = MIB},
                          &output);
}

static bool succeeds(struct fixture *fixture, const char *command)
{
    struct error *error = shell(fixture, command);
    error_free(error);
    return !error;
}

static void require(struct fixture *fixture, const char *command, const char *what)
{
    if (!succeeds(fixture, command))
        skip_without(what);
}

static void require_library(struct fixture *fixture, const char *name)
{
    require(fixture,
            arena_printf(&fixture->arena, "test -z \"$(env LD_PRELOAD=%s true 2>&1)\"", name),
            name);
}

static void compile(struct fixture *fixture, const char *source, const char *flags)
{
    fixture_write(fixture, "app.c", bytes_of(source));
    assert_ok(shell(fixture, arena_printf(&fixture->arena, "cc -O1 %s app.c -o app", flags)));
}

static void dump_under_jemalloc(struct fixture *fixture)
{
    require_library(fixture, "libjemalloc.so.2");
    assert_ok(shell(fixture, "LD_PRELOAD=libjemalloc.so.2 "
                             "MALLOC_CONF=prof:true,prof_final:true,prof_prefix:dump ./app && "
                             "mv dump.*.heap profile"));
}

static void run_under_jemalloc(struct fixture *fixture, const char *flags)
{
    compile(fixture, heap_program, flags);
    dump_under_jemalloc(fixture);
}

static struct error *load_with(struct fixture *fixture, const char *binary, struct profile **out)
{
    struct parse_options options = {.binary_path = binary ? fixture_path(fixture, binary) : NULL};
    struct file_content content;
    struct error *error =
        file_content_load(&fixture->arena, fixture_path(fixture, "profile"), &options, &content);
    *out = content.profile;
    return error;
}

static const char *sites_with(struct fixture *fixture, const char *binary)
{
    struct profile *profile = NULL;
    assert_ok(load_with(fixture, binary, &profile));
    return describe_sites(fixture, profile);
}

static void jemalloc_heap_is_named_with_lines_and_inlining(void **state)
{
    static const char *const flags[] = {"-g -fPIE -pie", "-g -no-pie"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        run_under_jemalloc(*state, flags[i]);
        assert_lacks(sites_with(*state, NULL), "keep");
        assert_contains(sites_with(*state, "app"), WITH_LINES "1 67108864 ");
    }
}

static void gperftools_heap_is_named(void **state)
{
    require_library(*state, "libtcmalloc.so.4");
    compile(*state, heap_program, "-g -fno-omit-frame-pointer");
    assert_ok(shell(*state, "LD_PRELOAD=libtcmalloc.so.4 HEAPPROFILE=dump ./app && "
                            "mv dump.0001.heap profile"));
    assert_contains(sites_with(*state, "app"), WITH_LINES "1 67108864 1 67108864 ");
}

static void a_local_cpp_function_has_its_namespace(void **state)
{
    require(*state, "c++ --version", "c++");
    compile(*state,
            "namespace shop { namespace { __attribute__((noinline)) char *grow() {\n"
            "    char *volatile kept = new char[64 << 20]; return kept; } } }\n"
            "int main() { return !shop::grow(); }\n",
            "-g -x c++ -Wl,--no-as-needed -lstdc++");
    dump_under_jemalloc(*state);
    assert_contains(sites_with(*state, "app"), "main:3;_ZN4shop12_GLOBAL__N_14growEv:2 1 ");
}

static void the_symbol_table_serves_without_debug_information(void **state)
{
    run_under_jemalloc(*state, "");
    assert_contains(sites_with(*state, "app"), "main;keep 1 ");
}

static void the_binary_may_be_renamed_or_in_a_directory(void **state)
{
    run_under_jemalloc(*state, "-g");
    assert_ok(shell(*state, "mkdir build && cp app build/ && mv app renamed"));
    assert_contains(sites_with(*state, "build"), WITH_LINES);
    assert_contains(sites_with(*state, "renamed"), WITH_LINES);
}

static void a_useless_binary_is_refused(void **state)
{
    struct profile *profile = NULL;
    run_under_jemalloc(*state, "-s");
    assert_error(load_with(*state, "app", &profile), ERROR_BAD_INPUT, "is it stripped");
    assert_error(load_with(*state, "app.c", &profile), ERROR_BAD_INPUT, "app.c: ");
    assert_error(load_with(*state, "absent", &profile), ERROR_NOT_FOUND, "absent: ");
}

static void another_build_is_refused(void **state)
{
    struct profile *profile = NULL;
    compile(*state, heap_program, "-Wl,--build-id=0x1234abcd");
    fixture_write(*state, "profile",
                  bytes_of("heap profile: 1: 8 [1: 8] @ growth\n1: 8 [1: 8] @ 0x1001\n"
                           "--- Memory map: ---\n1000-2000: /app 99ff\n"));
    assert_error(load_with(*state, "app", &profile), ERROR_BAD_INPUT,
                 "its ID is 1234abcd, and the profile's is 99ff");
}

static void perf_data_is_read_through_perf(void **state)
{
    compile(*state, busy_program, "");
    require(*state, "command -v perf", "perf");
    if (!succeeds(*state, "perf record --no-buildid-cache -e cpu-clock:u -o profile ./app"))
        skip_on_this_machine("perf cannot record here");
    assert_contains(sites_with(*state, NULL), "spin ");

    struct profile *profile = NULL;
    assert_ok(shell(*state, "truncate --size 40 profile"));
    assert_error(load_with(*state, NULL, &profile), ERROR_IO, "perf");
}

static void names_are_demangled_on_request(void **state)
{
    const char *stack =
        "main;_ZN5cache5Store3putEi;__ZN1a1bEv;_Zebra;"
        "_ZN4core3ptr13drop_in_place17h0123456789abcdefE;_RNvCs15kBYyAo9fc_3app4grow 1\n";
    struct profile *profile = NULL;
    assert_sites(*state, parse_text(*state, stack), stack);
    assert_ok(
        try_parse(*state, bytes_of(stack), &(struct parse_options){.demangle = true}, &profile));
    assert_sites(*state, profile,
                 "main;cache::Store::put;a::b;_Zebra;core::ptr::drop_in_place;app::grow 1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(jemalloc_heap_is_named_with_lines_and_inlining),
        TEST(gperftools_heap_is_named),
        TEST(a_local_cpp_function_has_its_namespace),
        TEST(the_symbol_table_serves_without_debug_information),
        TEST(the_binary_may_be_renamed_or_in_a_directory),
        TEST(a_useless_binary_is_refused),
        TEST(another_build_is_refused),
        TEST(perf_data_is_read_through_perf),
        TEST(names_are_demangled_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
