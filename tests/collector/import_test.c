/* Directories, archives and piles of files, as people have them. The archives are made by the real
 * programs. */
#include "base/clock.h"
#include "base/file.h"
#include "collector/ingest/import.h"
#include "collector/ingest/path_pattern.h"
#include "tests/support/asking.h"

#include <stdlib.h>

static PRINTF(2, 3) void shell(struct fixture *fixture, const char *format, ...)
{
    struct buffer command = {0};
    buffer_printf(&command, "set -e; cd '%s'; ", fixture->directory);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&command, format, arguments);
    va_end(arguments);
    int status = system(buffer_text(&command)); /* NOLINT(cert-env33-c) */
    buffer_release(&command);
    if (WEXITSTATUS(status) == 127)
        skip_without("tar, zip, zstd, lz4 and xz");
    assert_int_equal(status, 0);
}

static void write_text(struct fixture *fixture, const char *name, const char *text)
{
    fixture_write(fixture, name, bytes_of(text));
}

static void write_text_heap(struct fixture *fixture, const char *name, int inuse, int allocated)
{
    write_text(fixture, name,
               arena_printf(&fixture->arena,
                            "heap profile: 1: %d [%d: %d] @ heap/2\n1: %d [%d: %d] @ 0x11\n"
                            "#\t0x10\tmain.a+0x1\ta.go:1\n\n# runtime.MemStats\n",
                            inuse, allocated, allocated, inuse, allocated, allocated));
}

static void assert_side(struct fixture *fixture, const char *side, double total,
                        size_t process_count, size_t snapshot_count)
{
    const struct side_summary *summary =
        &ask(fixture, REQUEST_TOP, "%s --warmup=0", side).top->side;
    assert_near(summary->total, total, 0);
    assert_int_equal(summary->process_count, process_count);
    assert_int_equal(summary->snapshot_count, snapshot_count);
}

static void assert_side_fails(struct fixture *fixture, const char *side, enum error_kind kind,
                              const char *part)
{
    struct result result;
    assert_error(try_asking(fixture, REQUEST_TOP, side, &result), kind, part);
}

static struct error *try_import(struct fixture *fixture, const char *name,
                                struct import_options options, struct import_summary *out)
{
    SCOPED(store_close) struct store *store = NULL;
    const char *path = fixture_path(fixture, name);
    TRY(store_open(fixture_path(fixture, "history.db"), STORE_CREATE, &store));
    return import_paths(&fixture->arena, store, &(text_vector){&path, 1, 1}, &options, out);
}

static struct import_summary import(struct fixture *fixture, const char *name,
                                    struct import_options options)
{
    struct import_summary summary = {0};
    assert_ok(try_import(fixture, name, options, &summary));
    return summary;
}

static const char *joined_by_spaces(struct fixture *fixture, text_vector texts)
{
    return text_join(&fixture->arena, texts.items, texts.count, " ");
}

static void other_files_are_passed_over_in_one_line(void **state)
{
    static const char *const others[][2] = {
        {"index.json", "{\"version\": 2}"},
        {"trace.prof", "go 1.22 trace\1\2"},
        {"stacks.txt", "goroutine 1 [running]:\nmain.main()\n"},
        {"notes.txt", "build 87050\n"},
        {"VERSION", "go version 1.22\n"},
        {"sizes.txt", "small 1 2\nlarge 3 4\n"},
        {"cmdline", "java -cp a.jar;b.jar Main 8080\n"},
        {"server.log.gz", "\x1f\x8b\b"},
        {"done", ""},
        {"logs/out.txt", "listening on port 80\n"},
    };
    write_text(*state, "runs/run-1.txt", "main;a 7\nmain;b 3\n");
    write_text(*state, "runs/run-2.txt", "main 20\n");
    for (size_t i = 0; i < COUNT_OF(others); i++)
        write_text(*state,
                   arena_printf(&((struct fixture *)*state)->arena, "runs/%s", others[i][0]),
                   others[i][1]);
    shell(*state, "yes | head -c 5000 >runs/large; mkfifo runs/pipe");
    assert_side(*state, "runs --max-file-size=1KiB", 15, 1, 2);
    struct import_summary summary =
        import(*state, "runs", (struct import_options){.is_for_report = true});
    assert_int_equal(summary.warnings.count, 1);
    assert_contains(summary.warnings.items[0], "skipped 11 files that are no profiles");
}

static void stacks_without_calls_are_profiles_where_nothing_is_more_like_one(void **state)
{
    write_text(*state, "flat/first", "a 4\nb 6\n");
    write_text(*state, "flat/second", "a 20\n");
    write_text(*state, "flat/notes.txt", "build 87050\n");
    assert_side(*state, "flat", 15, 1, 2);
    write_text(*state, "none/README", "build 87050\n");
    assert_side_fails(*state, "none", ERROR_NOT_FOUND, "holds no profiles");
}

static void a_damaged_profile_is_never_passed_over(void **state)
{
    static const char *const damages[][3] = {
        {"heap-2", ": >", "empty"},
        {"heap-2", "echo '<html>Sign in</html>' >", "HTML"},
        {"heap-2", "head -c 4096 /dev/zero >", "not a profile"},
        {"later.pprof", "echo '404 page not found' >", "404"},
        {"later", "head -c 40 heap-1 >", "truncated"},
        {"notes.pb.gz", "head -c 40 heap-1 >", "truncated"},
        {"later", "gzip -dc <heap-1 | head -c 60 >", "truncated"},
        {"later.log", "echo 'heap profile: 9: 99 [9: 99] @ heap/2' >", "truncated"},
        {"later", "printf 'a;b 1\\na;c 2\\na;d' >", "expected a folded stack"},
        {"later", "tar cf - heap-1 | head -c 600 >", "unpacked"},
        {"later", "echo 'a;b 1' >.a; tar cf - .a heap-1 | head -c 1024 >", "between two files"},
        {"later", "{ lz4 -qc heap-1; cat heap-1; } >", "other data follows"},
    };
    fixture_save_heap(*state, "dir/heap-1", "main.a=1");
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        shell(*state, "cd dir; %s %s", damages[i][1], damages[i][0]);
        assert_side_fails(*state, "dir", ERROR_BAD_INPUT, damages[i][0]);
        assert_side_fails(*state, "dir", ERROR_BAD_INPUT, damages[i][2]);
        shell(*state, "rm dir/%s", damages[i][0]);
    }
}

static void save_snapshot(struct fixture *fixture, const char *name, int second,
                          size_t default_metric)
{
    struct profile *profile =
        test_profile_new(&fixture->arena, "heap", TEST_EPOCH_NS + second * SECOND_NS);
    test_heap_add(&fixture->arena, profile, "main.a", 4 * MIB, (10 + second) * MIB);
    profile->sample_types.default_metric = default_metric;
    fixture_save(fixture, name, profile);
}

static void a_bundle_of_moments_with_heap_and_allocs_is_one_process(void **state)
{
    save_snapshot(*state, "vault/2026-01-01T00-00-00Z/heap.prof", 0, 3);
    save_snapshot(*state, "vault/2026-01-01T00-00-00Z/allocs.prof", 1, 1);
    save_snapshot(*state, "vault/2026-01-01T00-00-30Z/heap.prof", 30, 3);
    save_snapshot(*state, "vault/2026-01-01T00-00-30Z/allocs.prof", 31, 1);
    assert_side(*state, "vault", 4 * MIB, 2, 4);
    write_text(*state, "vault/index.json", "{}");
    assert_side(*state, "vault", 4 * MIB, 1, 4);
    assert_side(*state, "vault --metric=alloc_space", MIB, 1, 4);
}

static void make_pods(struct fixture *fixture)
{
    fixture_save_heap(fixture, "pods/zürich/heap.pb.gz", "main.a=2");
    fixture_save_heap(fixture, "pods/b/heap.pb.gz", "main.a=6");
    write_text(fixture, "pods/b/heap.metrics",
               "go_build_info{version=\"v7\"} 1\ngo_goroutines 5\n");
    write_text(fixture, "pods/b/._heap.pb.gz", "what macOS adds");
    write_text(fixture, "pods/index.json", "{}");
}

static void an_archive_is_the_directory_that_it_holds(void **state)
{
    static const char *const packers[] = {
        "tar cf bundle pods",
        "tar czf bundle -C pods .",
        "tar --format=pax -cf - pods | zstd -q >bundle",
        "tar cf - pods | lz4 -q >bundle",
        "tar cf - pods | xz -0 >bundle",
        "LC_ALL=C.UTF-8 zip -qr - pods | cat >bundle",
        "LC_ALL=C.UTF-8 zip -qr0 - pods >bundle",
    };
    make_pods(*state);
    struct import_summary first = import(*state, "pods", (struct import_options){0});
    assert_contains(joined_by_spaces(*state, first.releases), "@v7");
    for (size_t i = 0; i < COUNT_OF(packers); i++) {
        shell(*state, "%s", packers[i]);
        assert_side(*state, "bundle", 4 * MIB, 2, 2);
        assert_int_equal(import(*state, "bundle", (struct import_options){0}).duplicate_count, 2);
    }
    shell(*state, "rm history.db*");
    struct import_summary again = import(*state, "bundle", (struct import_options){0});
    assert_contains(joined_by_spaces(*state, again.releases), "@v7");
}

static void archives_may_hold_archives_and_links(void **state)
{
    fixture_save_heap(*state, "a/heap", "main.a=3");
    fixture_save_heap(*state, "debug/heap", "main.a=9");
    shell(*state, "mkdir b all; ln a/heap b/heap; tar cf all/1.tar a b; zip -qr all/2.zip debug;"
                  "tar czf all.tgz all");
    assert_side(*state, "all", 5 * MIB, 3, 3);
    assert_side(*state, "all.tgz", 5 * MIB, 3, 3);
}

static void a_link_out_of_an_archive_is_a_missing_profile(void **state)
{
    fixture_save_heap(*state, "pod/heap-1.prof", "main.a=3");
    fixture_save_heap(*state, "elsewhere.prof", "main.a=9");
    shell(*state, "ln -s ../pod/heap-1.prof pod/latest.prof; ln -s /usr pod/usr; tar cf whole pod;"
                  "ln -s ../elsewhere.prof pod/heap-2.prof; tar cf partial pod");
    assert_side(*state, "whole", 3 * MIB, 1, 1);
    assert_side_fails(*state, "partial", ERROR_BAD_INPUT,
                      "heap-2.prof: it is a link to ../elsewhere.prof");
}

static void a_compressed_file_is_whole_or_refused(void **state)
{
    static const char *const packers[] = {"zstd -qc", "lz4 -qc", "xz -0c", "zip -q -"};
    struct fixture *fixture = *state;
    write_text(fixture, "stacks", "main;a 7\nmain;b 3\nmain;c 20\n");
    for (size_t i = 0; i < COUNT_OF(packers); i++) {
        shell(fixture, "%s stacks >packed", packers[i]);
        assert_side(fixture, "packed", 30, 1, 1);
        struct buffer packed = {0};
        assert_ok(file_read(fixture_path(fixture, "packed"), MIB, &packed));
        struct bytes cut = {arena_copy(&fixture->arena, packed.data, packed.size), packed.size};
        buffer_release(&packed);
        while (--cut.size > 8) {
            struct file_content content;
            assert_error(file_content_parse(&fixture->arena, cut, NULL, &content), ERROR_BAD_INPUT,
                         "");
            assert_int_equal(content.likeness, LIKENESS_HIDDEN);
        }
    }
}

static void archives_are_held_to_the_limits(void **state)
{
    static const char *const packers[] = {
        "zstd -qc large >bundle",
        "zip -q - large >bundle",
        "tar cSf bundle sparse",
        "zip -q - part1 part2 part3 >bundle",
        "for i in 1 2 3; do zip -q $i.zip part$i; done; tar cf bundle ?.zip",
    };
    shell(*state, "yes 'a;b 1' | head -n 200000 >large; truncate -s 1G sparse; echo >>sparse;"
                  "for i in 1 2 3; do head -n 70000 large >part$i; done");
    for (size_t i = 0; i < COUNT_OF(packers); i++) {
        shell(*state, "%s", packers[i]);
        assert_side_fails(*state, "bundle --max-inflated-size=1MiB", ERROR_TOO_LARGE,
                          "--max-inflated-size");
    }
}

static const char *read_path(struct fixture *fixture, const char *text, const char *path)
{
    struct path_pattern *pattern = NULL;
    struct path_facts facts = {0};
    SCOPED(error_release)
    struct error *error = path_pattern_compile(&fixture->arena, text, &pattern);
    error = error ? error : path_pattern_read(&fixture->arena, pattern, path, &facts);
    if (error || !facts.is_match)
        return error ? arena_text(&fixture->arena, error->message) : "no match";
    if (facts.time_unix_ns)
        VECTOR_PUSH(&fixture->arena, &facts.labels,
                    arena_text(&fixture->arena, time_format_rfc3339(facts.time_unix_ns).text));
    return joined_by_spaces(fixture, facts.labels);
}

static void a_pattern_reads_the_end_of_a_path(void **state)
{
    static const char *const cases[][3] = {
        {"{service}/{release}/{instance}.txt", "/x/api/1.10/./pod-1.txt",
         "service=api release=1.10 instance=pod-1"},
        {"{label.region}/**/heap (1).txt", "/eu/heap (1).txt", "region=eu"},
        {"v{release}/**", "/x/v2/a/b/heap", "release=2"},
        {"{service}-{release:[0-9]{1,2}[.][0-9]+}-*", "/my-api-1.9-a-b",
         "service=my-api release=1.9"},
        {"heap-{time}.txt", "/heap-2026-03-04.txt", "2026-03-04T00:00:00Z"},
        {"*-{time}.*", "/a-1-20260304-0506.pb.gz", "2026-03-04T05:06:00Z"},
        {"{time}/*", "/2026-03-04T05-06-07-0400/heap", "2026-03-04T09:06:07Z"},
        {"{time}", "/2026-03-04 05:06:07.25+01:00", "2026-03-04T04:06:07.250Z"},
        {"{time}/*", "/2026/03/04/heap", "2026-03-04T00:00:00Z"},
        {"*{time}*", "/memprof.2026-03-04T05_06_07.123.4567.pprof", "2026-03-04T05:06:07.123Z"},
        {"*.{time}", "/heap.1767225600", "2026-01-01T00:00:00Z"},
        {"*.{time}", "/heap.1767225600500", "2026-01-01T00:00:00.500Z"},
        {"{time:%d.%m.%y_%Hh}", "/04.03.26_05h", "2026-03-04T05:00:00Z"},
        {"{time:%b-%d-%Y%z}", "/Mar-4-2026+0100", "2026-03-03T23:00:00Z"},
        {"{time:%s}", "/999999999", "2001-09-09T01:46:39Z"},
        {"heap-{time}.txt", "/old-heap-2026-03-04.txt", "no match"},
        {"heap-{time}.txt", "/heap-04-03-2026.txt", "no match"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(read_path(*state, cases[i][0], cases[i][1]), cases[i][2]);
    static const char *const refusals[][3] = {
        {"{service}-{release}", "/my-api-1.9", "{service} could be 'my-api' or 'my'"},
        {"{time}", "/2026-02-30", "'2026-02-30' is not a time"},
        {"{relase}", "", "no field {relase}"},
        {"{release", "", "not closed"},
        {"{release}/{release}", "", "twice"},
        {"{time:%H%M}", "", "needs a year"},
        {"{time:%Y%Q}", "", "no %Q"},
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        assert_contains(read_path(*state, refusals[i][0], refusals[i][1]), refusals[i][2]);
}

/* Three releases of three days each, copied within a second in the order of the alphabet. */
static void make_pile(struct fixture *fixture)
{
    for (int minor = 8; minor <= 10; minor++)
        for (int day = 1; day <= 3; day++)
            write_text_heap(fixture,
                            arena_printf(&fixture->arena, "old/api/1.%d/heap-2026-%02d-0%d.txt",
                                         minor, minor, day),
                            minor * 1000, 100000 * day);
    shell(fixture, "i=10; for f in $(ls old/*/*/* | LC_ALL=C sort); do "
                   "touch -d @1767225600.$((i += 1)) $f; done");
}

static void a_pattern_dates_and_names_a_pile(void **state)
{
    make_pile(*state);
    write_text_heap(*state, "old/stray.txt", 1, 1);
    struct import_options options = {.pattern = "{service}/{release}/heap-{time}.txt"};
    struct import_summary summary = import(*state, "old", options);
    assert_string_equal(joined_by_spaces(*state, summary.releases), "api@1.8 api@1.9 api@1.10");
    assert_int_equal(summary.process_count, 3);
    assert_string_equal(time_format(summary.files.items[8].time_unix_ns).text,
                        "2026-10-03 00:00:00");
    assert_int_equal(summary.warnings.count, 1);
    assert_contains(summary.warnings.items[0], "1 profile that --pattern does not match");
    assert_near(ask(*state, REQUEST_DIFF, "previous current").diff->total.delta, 1000, 0);
    shell(*state, "tar czf old.tgz old");
    assert_int_equal(import(*state, "old.tgz", options).duplicate_count, 9);

    options.release = "1.8";
    assert_error(try_import(*state, "old", options, &summary), ERROR_USAGE, "not both");
    assert_error(try_import(*state, "old", (struct import_options){.pattern = "*.prof"}, &summary),
                 ERROR_USAGE, "matches none");
}

static void copied_files_are_ordered_by_name_with_a_warning(void **state)
{
    make_pile(*state);
    struct import_summary summary =
        import(*state, "old", (struct import_options){.pattern = "{service}/{release}/*"});
    assert_string_equal(joined_by_spaces(*state, summary.releases), "api@1.8 api@1.9 api@1.10");
    assert_true(any_contains(&summary.warnings, "9 profiles"));
    assert_true(any_contains(&summary.warnings, "api@1.9 is taken to follow 1.8"));
}

static void releases_that_only_file_times_put_out_of_order_get_a_warning(void **state)
{
    write_text_heap(*state, "a", 1, 1);
    static const struct {
        const char *release, *time;
        size_t warning_count;
    } steps[] = {{"1.8", "2026-01-01", 0}, {"1.10", "2026-01-02", 0}, {"1.9", "2026-01-03", 1}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        shell(*state, "touch -d %s a", steps[i].time);
        struct import_options options = {.service = "api", .release = steps[i].release};
        assert_int_equal(import(*state, "a", options).warnings.count, steps[i].warning_count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(other_files_are_passed_over_in_one_line),
        TEST(stacks_without_calls_are_profiles_where_nothing_is_more_like_one),
        TEST(a_damaged_profile_is_never_passed_over),
        TEST(a_bundle_of_moments_with_heap_and_allocs_is_one_process),
        TEST(an_archive_is_the_directory_that_it_holds),
        TEST(archives_may_hold_archives_and_links),
        TEST(a_link_out_of_an_archive_is_a_missing_profile),
        TEST(a_compressed_file_is_whole_or_refused),
        TEST(archives_are_held_to_the_limits),
        TEST(a_pattern_reads_the_end_of_a_path),
        TEST(a_pattern_dates_and_names_a_pile),
        TEST(copied_files_are_ordered_by_name_with_a_warning),
        TEST(releases_that_only_file_times_put_out_of_order_get_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
