#include "tests/support/asking.h"

#include <math.h>

static double flat_of(struct fixture *fixture, const char *flags, const char *name)
{
    const struct top_result *top = ask(fixture, REQUEST_TOP, "heap --top=0 %s", flags).top;
    for (size_t i = 0; i < top->rows.count; i++)
        if (text_equal(top->rows.items[i].location.name, name))
            return top->rows.items[i].flat / MIB;
    return -1;
}

static void the_owner_is_the_first_frame_outside_the_standard_library(void **state)
{
    fixture_save_heap(
        *state, "heap",
        "main.main;myapp/cache.Put;bytes.growSlice=1 "
        "main.main;main.load;encoding/json.Unmarshal;reflect.New=2 "
        "net/http.serve;bufio.NewReader;runtime.makeslice=3 runtime.newproc1;runtime.malg=4 "
        "main.route;net/http/pprof.Index;runtime/pprof.writeHeap;compress/flate.NewWriter=5 "
        "runtime/pprof.Do;main.work=6 runtime.newm;runtime.allocm;runtime.malg=7");
    assert_near(flat_of(*state, "--by=owner", "myapp/cache.Put"), 1, 0);
    assert_near(flat_of(*state, "--by=owner", "main.load"), 2, 0);
    assert_near(flat_of(*state, "--by=owner", "bufio.NewReader"), 3, 0);
    assert_near(flat_of(*state, "--by=owner", "[goroutines]"), 4, 0);
    assert_near(flat_of(*state, "--by=owner", "[profiler]"), 5, 0);
    assert_near(flat_of(*state, "--by=owner", "main.work"), 6, 0);
    assert_near(flat_of(*state, "--by=owner", "[threads]"), 7, 0);
}

static void other_keys_group_by_package_module_line_and_type(void **state)
{
    fixture_save_heap(
        *state, "heap",
        "github.com/a/b/v2/x.F:10;bytes.growSlice:5=1 github.com/a/b/v2/x.NewEntry:20=2 "
        "github.com/a/b/v2/y.G:30=4 github.com/a/b/v2/y.G:31=8 sort.Ints:1=16");
    assert_near(flat_of(*state, "--by=package", "github.com/a/b/v2/x"), 3, 0);
    assert_near(flat_of(*state, "--by=module", "github.com/a/b/v2"), 15, 0);
    assert_near(flat_of(*state, "--by=module", "std"), 16, 0);
    assert_near(flat_of(*state, "--by=line", "github.com/a/b/v2/y.G main.go:31"), 8, 0);
    assert_near(flat_of(*state, "--by=type", "[]byte"), 1, 0);
    assert_near(flat_of(*state, "--by=type", "x.Entry"), 2, 0);
    assert_near(flat_of(*state, "--by=type", "1.0 KiB object of y"), 12, 0);
}

static void a_dependency_is_shown_with_the_frame_of_the_main_module(void **state)
{
    struct fixture *fixture = *state;
    struct profile *profile = test_profile_new(&fixture->arena, "heap", TEST_EPOCH_NS);
    test_heap_add(&fixture->arena, profile,
                  "main.main;example.com/db/wal.Log;example.com/snappy.Encode:12", MIB, MIB);
    profile->stack_table.functions.items[2].file = "go/pkg/mod/example.com/snappy@v0.0.4/encode.go";
    fixture_save(fixture, "heap", profile);
    const struct location *location =
        &ask(fixture, REQUEST_TOP, "heap --by=owner").top->rows.items[0].location;
    assert_string_equal(location->name, "example.com/snappy.Encode");
    assert_string_equal(location->via, "example.com/db/wal.Log");
    assert_int_equal(location->line, 12);
}

static void a_rows_line_does_not_depend_on_the_order_of_equal_sites(void **state)
{
    fixture_save_heap(*state, "up", "main.a:7=1 main.a:9=1");
    fixture_save_heap(*state, "down", "main.a:9=1 main.a:7=1");
    assert_int_equal(ask(*state, REQUEST_TOP, "up").top->rows.items[0].location.line, 7);
    assert_int_equal(ask(*state, REQUEST_TOP, "down").top->rows.items[0].location.line, 7);
}

static void a_callers_line_does_not_depend_on_the_order_of_sites(void **state)
{
    fixture_save_heap(*state, "up", "main.main:3=0 main.main:7;main.a=1 main.main:9;main.a=1");
    fixture_save_heap(*state, "down", "main.main:9;main.a=1 main.main:7;main.a=1 main.main:4=0");
    assert_int_equal(ask(*state, REQUEST_TOP, "up").top->rows.items[1].location.line, 7);
    assert_int_equal(ask(*state, REQUEST_TOP, "down").top->rows.items[1].location.line, 7);
}

static void recursion_counts_once_in_a_cumulative_value(void **state)
{
    fixture_save_heap(*state, "heap", "main.main;main.walk;main.walk;main.walk=3 main.main=1");
    const struct top_result *top = ask(*state, REQUEST_TOP, "heap").top;
    assert_near(top->rows.items[0].cum, 3 * MIB, 0);
    assert_near(top->rows.items[1].cum, 4 * MIB, 0);
}

static void filters_cut_stacks_as_pprof_does(void **state)
{
    fixture_save_heap(*state, "heap",
                      "main.main;main.a;main.b;main.c=1 main.main;main.c=2 main.main;main.d=4");
    assert_near(flat_of(*state, "--focus=main.a", "main.c"), 1, 0);
    assert_near(flat_of(*state, "--ignore=main.a", "main.c"), 2, 0);
    assert_near(flat_of(*state, "--focus=main.c --ignore=main.b", "main.c"), 2, 0);
    assert_near(flat_of(*state, "--hide=main.c", "main.b"), 1, 0);
    assert_near(flat_of(*state, "--show=main.[ad]$", "main.a"), 1, 0);
    assert_near(flat_of(*state, "--show-from=main.b", "main.main"), -1, 0);
    assert_near(flat_of(*state, "--prune-from=main.a$", "main.a"), 1, 0);
    assert_near(flat_of(*state, "--tagfocus=1kb", "main.c"), 3, 0);
    assert_near(flat_of(*state, "--tagfocus=bytes=2kb:", "main.c"), -1, 0);
    assert_near(flat_of(*state, "--tagignore=:512b", "main.d"), 4, 0);
    assert_true(any_contains(&ask(*state, REQUEST_TOP, "heap --focus=nothing").top->warnings,
                             "leave nothing"));
}

static void text_labels_are_filtered_by_key_or_all_together(void **state)
{
    struct fixture *fixture = *state;
    struct profile *profile = test_profile_new(&fixture->arena, "heap", TEST_EPOCH_NS);
    const struct label labels[] = {{"route", "cart", 0, ""},
                                   {"user", "guest", 0, ""},
                                   {"route", "login", 0, ""},
                                   {"wait", NULL, 20, "milliseconds"}};
    for (uint32_t i = 0; i < 2; i++) {
        test_heap_add(&fixture->arena, profile, "main.f", (1 + i) * MIB, 9 * MIB);
        VECTOR_PUSH(&fixture->arena, &profile->stack_table.label_sets,
                    (struct label_set){labels + 2 * i, 2});
        profile->stack_table.sites.items[i].label_set = i;
    }
    fixture_save(fixture, "heap", profile);
    assert_near(flat_of(fixture, "--tagfocus=route=cart,login", "main.f"), 3, 0);
    assert_near(flat_of(fixture, "--tagfocus=route:cart,guest", "main.f"), 1, 0);
    assert_near(flat_of(fixture, "--tagfocus=login,guest", "main.f"), -1, 0);
    assert_near(flat_of(fixture, "--tagignore=user=.", "main.f"), 2, 0);
    assert_near(flat_of(fixture, "--tagfocus=10ms:1s", "main.f"), 2, 0);
}

static void rows_and_the_rest_add_up_under_every_key_and_cut(void **state)
{
    struct fixture *fixture = *state;
    for (int round = 0; round < 20; round++) {
        double totals[2] = {0};
        for (size_t side = 0; side < 2; side++) {
            struct profile *profile = test_profile_new(&fixture->arena, "heap", TEST_EPOCH_NS);
            for (int site = 0; site < 40; site++) {
                int64_t bytes =
                    (int64_t)random_below(fixture, (uint64_t)MIB << random_below(fixture, 9));
                int module = (int)random_below(fixture, 3),
                    function = (int)random_below(fixture, 9);
                test_heap_add(&fixture->arena, profile,
                              arena_printf(&fixture->arena,
                                           "main.main;example.com/m/v%d/p%d.F.func%d:%d;bytes.f%d",
                                           (int)side + 2, module, function, site, site % 3),
                              bytes, bytes);
                totals[side] += (double)bytes;
            }
            fixture_save(fixture, side ? "after" : "before", profile);
        }
        for (enum row_key by = BY_OWNER; by <= BY_LINE; by++) {
            const struct diff_result *diff =
                ask(fixture, REQUEST_DIFF, "before after --by=%s --top=%d --all=%d",
                    row_key_name(by), round % 3, round % 2)
                    .diff;
            double sum = diff->other_delta;
            for (size_t i = 0; i < diff->rows.count; i++)
                sum += diff->rows.items[i].estimate.delta;
            assert_near(sum, totals[1] - totals[0], 0);
            assert_true(round % 3 == 0 || diff->rows.count <= (size_t)(4 * (round % 3)));
            assert_true(round % 6 != 3 || diff->other_count == 0);
        }
    }
}

static void normalizing_scales_the_newer_side_to_the_baseline(void **state)
{
    fixture_save_heap(*state, "before", "main.a=10 main.b=10");
    fixture_save_heap(*state, "after", "main.a=30 main.b=10");
    const struct diff_result *diff =
        ask(*state, REQUEST_DIFF, "before after --normalize --all").diff;
    assert_near(diff->total.delta, 0, 1e-6);
    assert_near(find_row(diff, "main.a")->estimate.delta, 5 * MIB, 1e-6);
}

static void the_table_of_perf_has_a_result_for_each_further_side(void **state)
{
    fixture_save_heap(*state, "one", "main.a=30 main.b=10 main.gone=10");
    fixture_save_heap(*state, "two", "main.a=30 main.b=60 main.fresh=10");
    const struct diff_result *diff = ask(*state, REQUEST_DIFF, "one two one").diff;
    assert_string_equal(diff->rows.items[0].location.name, "main.b");
    assert_near(diff->rows.items[0].baseline_percent, 20, 1e-9);
    assert_near(diff->rows.items[0].computed[0], 40, 1e-9);
    assert_near(diff->rows.items[0].computed[1], 0, 1e-9);
    assert_string_equal(diff->rows.items[3].location.name, "main.gone");
    assert_true(isnan(diff->rows.items[3].computed[0]));
    diff = ask(*state, REQUEST_DIFF, "one two --compute=ratio --sort=name").diff;
    assert_near(diff->rows.items[1].computed[0], 6, 0);
    assert_true(isnan(find_row(diff, "main.fresh")->computed[0]));
    assert_near(find_row(ask(*state, REQUEST_DIFF, "one two --compute=wdiff:2,3").diff, "main.a")
                    ->computed[0],
                30 * MIB, 0);
    struct result result;
    assert_error(try_asking(*state, REQUEST_DIFF, "one two --compute=wdiff:0,1", &result),
                 ERROR_USAGE, "weights");
}

static void a_missing_sample_type_names_the_side_and_what_it_has(void **state)
{
    struct fixture *fixture = *state;
    fixture_save_heap(fixture, "heap", "main.a=1");
    fixture_save(fixture, "cpu", test_profile_new(&fixture->arena, "cpu", TEST_EPOCH_NS));
    struct result result;
    assert_error(try_asking(fixture, REQUEST_DIFF, "cpu heap", &result), ERROR_NOT_FOUND,
                 "cpu has no sample type inuse_space; it has samples, cpu");
    assert_error(try_asking(fixture, REQUEST_TOP, "heap --metric=inuse", &result), ERROR_NOT_FOUND,
                 "inuse_objects, inuse_space");
}

static void native_allocators_and_profilers_own_nothing(void **state)
{
    struct fixture *fixture = *state;
    const char *const callees[] = {
        "alloc::raw_vec::finish_grow;__rust_alloc;_rjem_je_malloc_default;prof_backtrace_impl",
        ("alloc.rs:241 - <alloc::alloc::Global as core::alloc::Allocator>::alloc;"
         "_rjem_mallocx;tsd_get"),
        "<T as alloc::slice::hack::ConvertVec>::to_vec;__GI___libc_malloc;arena_get2",
        "<shop::Counting as core::alloc::global::GlobalAlloc>::alloc;shop::count",
        "hashbrown::raw::RawTable<T,A>::reserve_rehash;je_calloc;tcache_alloc_small_hard",
        "void std::vector<int>::_M_realloc_insert<int>(int&&);operator new(unsigned long);track",
        "_ZNSt6vectorIiSaIiEE7reserveEm;_Znwm;_ZN8tcmalloc24allocate_full_cpp_throw_oomEm",
        "slow_alloc<tcmalloc::Policy<a> >;SampleifyAllocation;absl::GetStackTrace",
        "[libstdc++.so.6];[libtcmalloc.so.4]",
        "__restore_rt;perf_signal_handler;<pprof::backtrace::Trace>::trace;uw_step",
        "_sigtramp;CpuProfiler::prof_handler(int, siginfo_t*, void*, void*);GetPC",
    };
    for (size_t i = 0; i < COUNT_OF(callees); i++) {
        fixture_write(fixture, "heap",
                      bytes_of(arena_printf(&fixture->arena,
                                            "main;shop::put;%s 1048576\nmain;malloc_stats_page 2\n",
                                            callees[i])));
        if (flat_of(fixture, "--by=owner", "shop::put") != 1)
            fail_msg("%s does not belong to its caller", callees[i]);
        assert_true(flat_of(fixture, "--by=owner", "malloc_stats_page") > 0);
    }
    fixture_write(fixture, "heap",
                  bytes_of("a 7 1.5: 1048576 cycles:\n\t11 extent_grow (/lib/libjemalloc.so.2)\n"
                           "\t22 __memmove_avx (/lib/libc.so.6)\n\t33 put (/a)\n"));
    assert_near(flat_of(fixture, "--by=owner", "put"), 1, 0);
    assert_near(flat_of(fixture, "--by=leaf", "extent_grow"), 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_owner_is_the_first_frame_outside_the_standard_library),
        TEST(other_keys_group_by_package_module_line_and_type),
        TEST(a_dependency_is_shown_with_the_frame_of_the_main_module),
        TEST(a_rows_line_does_not_depend_on_the_order_of_equal_sites),
        TEST(a_callers_line_does_not_depend_on_the_order_of_sites),
        TEST(recursion_counts_once_in_a_cumulative_value),
        TEST(filters_cut_stacks_as_pprof_does),
        TEST(text_labels_are_filtered_by_key_or_all_together),
        TEST(rows_and_the_rest_add_up_under_every_key_and_cut),
        TEST(normalizing_scales_the_newer_side_to_the_baseline),
        TEST(the_table_of_perf_has_a_result_for_each_further_side),
        TEST(a_missing_sample_type_names_the_side_and_what_it_has),
        TEST(native_allocators_and_profilers_own_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
