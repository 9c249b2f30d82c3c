/* What Grafana's queries come to, on stores with known contents. tests/grafana has the protocol. */
#include "server/api/api.h"
#include "server/querier/methods.h"
#include "server/querier/querier.h"
#include "tests/support/asking.h"

#include <math.h>

#define INUSE "memory:inuse_space:bytes:space:bytes"
#define OBJECTS "memory:inuse_objects:count:space:bytes"
#define ALLOC "memory:alloc_space:bytes:space:bytes"
#define CPU "process_cpu:cpu:nanoseconds:cpu:nanoseconds"

/* Through the route. The request is JSON with ' for ". */
static struct error *try_call(struct fixture *fixture, const char *method, const char *request,
                              const char **out)
{
    struct arena *arena = &fixture->arena;
    struct api_options options = {0};
    flags_set_defaults(arena, (const struct flag_group[]){{"", api_flags}, {0}}, &options);
    SCOPED(api_close) struct api *api = NULL;
    TRY(api_open(&options, &(struct api_subject){fixture_path(fixture, "history.db")}, &api));
    char *body = arena_text(arena, request);
    for (char *quote = strchr(body, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    const struct route *route = querier_routes;
    while (!text_equal(text_base_name(route->path), method))
        route++;
    struct http_field type = {"Content-Type", "application/json"};
    struct http_call call = {arena, "POST", route->path, .headers = {&type, 1},
                             .body = bytes_of(body)};
    struct http_response response = {HTTP_OK};
    struct error *error = route->handle(api, route, &call, &response);
    char *answer = arena_text(arena, buffer_text(&response.body));
    buffer_release(&response.body);
    for (char *quote = strchr(answer, '"'); quote; quote = strchr(quote, '"'))
        *quote = '\'';
    *out = answer;
    return error;
}

static const char *call(struct fixture *fixture, const char *method, const char *request)
{
    /* Not on the stack, where GCC 12 takes the answer for a dangling pointer. */
    const char **answer = ARENA_NEW(&fixture->arena, const char *);
    assert_ok(try_call(fixture, method, request, answer));
    return *answer;
}

/* The window is in minutes after TEST_EPOCH_NS. */
static const char *query(struct fixture *fixture, const char *type, double start, double end,
                         const char *more)
{
    const double epoch_ms = (double)TEST_EPOCH_NS / MILLISECOND_NS;
    return arena_printf(&fixture->arena, "{'profileTypeID': '%s', 'start': %.0f, 'end': %.0f%s%s}",
                        type, epoch_ms + start * 60e3, epoch_ms + end * 60e3, *more ? ", " : "",
                        more);
}

/* Every number that follows `key`, in units of `unit`, between spaces. */
static const char *numbers(struct fixture *fixture, const char *answer, const char *key,
                           double unit)
{
    text_vector found = {0};
    for (const char *at = strstr(answer, key); at; at = strstr(at + 1, key))
        if (at[strlen(key)] != '\'')
            VECTOR_PUSH(
                &fixture->arena, &found,
                arena_printf(&fixture->arena, "%.6g", strtod(at + strlen(key), NULL) / unit));
    return text_join(&fixture->arena, found.items, found.count, " ");
}

static const char *points(struct fixture *fixture, const char *request, double unit)
{
    return numbers(fixture, call(fixture, "SelectSeries", request), "'value':", unit);
}

static double total(struct fixture *fixture, const char *request)
{
    const char *at = strstr(call(fixture, "SelectMergeStacktraces", request), "'total':'");
    return at ? strtod(at + strlen("'total':'"), NULL) : 0;
}

/* Each snapshot stands for the minute around it, so these run from one whole minute to another. */
static void run(struct fixture *fixture, const char *release, const char *instance, int start,
                int end, const char *sites)
{
    fixture_run_process(fixture, (struct test_process){NULL, release, instance,
                                                       start * MINUTE_NS + 30 * SECOND_NS,
                                                       end - start, sites, "app.zone=eu"});
}

static void run_a_deploy(struct fixture *fixture)
{
    run(fixture, "v1", "a", 0, 20, "main.main;main.a=10");
    run(fixture, "v2", "a", 20, 40, "main.main;main.b=30");
    run(fixture, "v1", "b", 0, 10, "main.main;main.a=4");
}

static void memory_in_use_is_a_level_at_any_step(void **state)
{
    run_a_deploy(*state);
    assert_string_equal(points(*state, query(*state, INUSE, 10, 60, "'step': 600"), MIB),
                        "14 10 30 30");
    assert_string_equal(points(*state, query(*state, INUSE, 20, 40, "'step': 1200"), MIB), "12 30");
    assert_string_equal(points(*state, query(*state, INUSE, 19.75, 20.5, "'step': 15"), MIB),
                        "10 10 30 30");
    assert_string_equal(points(*state, query(*state, OBJECTS, 10, 40, "'step': 600"), KIB),
                        "14 10 30 30");
    assert_string_equal(
        points(*state, query(*state, INUSE, 10, 20, "'step': 600, 'aggregation': 1"), MIB), "7 10");
    assert_near(total(*state, query(*state, INUSE, 0, 40, "")), 21 * MIB, 0);
    assert_near(total(*state, query(*state, INUSE, 5.1, 5.2, "")), 14 * MIB, 0);
    assert_near(total(*state, query(*state, INUSE, 0, 40, "'labelSelector': '{release=\\'v2\\'}'")),
                15 * MIB, 0);
    assert_string_equal(call(*state, "SelectMergeStacktraces", query(*state, INUSE, 50, 60, "")),
                        "{}");
}

static void a_counter_is_an_amount_for_each_step_also_across_a_restart(void **state)
{
    run_a_deploy(*state);
    assert_string_equal(points(*state, query(*state, ALLOC, 10, 40, "'step': 600"), MIB),
                        "20 10 10 10");
    assert_string_equal(points(*state, query(*state, ALLOC, 20, 20.5, "'step': 15"), MIB),
                        "0.25 0.25 0.25");
    assert_near(total(*state, query(*state, ALLOC, 0, 40, "")), 50 * MIB, 0);
    assert_near(total(*state, query(*state, ALLOC, 15, 15.5, "")), 0.5 * MIB, 0);
}

static void put(struct fixture *fixture, const struct profile *profile)
{
    SCOPED(store_close) struct store *store = NULL;
    struct put_result result;
    struct origin origin = {TRANSPORT_SCRAPE, "api", "a", .time_unix_ns = profile->time_unix_ns};
    assert_ok(store_open(fixture_path(fixture, "history.db"), STORE_CREATE, &store));
    assert_ok(store_begin(store));
    assert_ok(store_put(store, &origin, profile, &result));
    assert_ok(store_commit(store));
}

static void cpu_time_fills_the_time_between_profiles(void **state)
{
    struct fixture *fixture = *state;
    for (int minute = 0; minute < 4; minute++) {
        struct profile *profile = test_profile_new(
            &fixture->arena, "cpu", TEST_EPOCH_NS + minute * MINUTE_NS + 30 * SECOND_NS);
        profile->duration_ns = 10 * SECOND_NS;
        test_profile_add(&fixture->arena, profile, "main.work", 0,
                         (const int64_t[]){1, (minute + 1) * SECOND_NS});
        put(fixture, profile);
    }
    assert_string_equal(points(fixture, query(fixture, CPU, 1, 4, "'step': 60"), 60e9),
                        "0.1 0.2 0.3 0.4");
    assert_near(total(fixture, query(fixture, CPU, 0, 4, "")), 60e9, 1);
}

static void a_process_whose_next_snapshot_is_not_due_still_runs(void **state)
{
    struct fixture *fixture = *state;
    run(fixture, "v1", "a", 0, 10, "main.a=8");
    SCOPED(store_close) struct store *store = NULL;
    assert_ok(store_open(fixture_path(fixture, "history.db"), STORE_READ, &store));
    Querier__V1__StacksQuery request = QUERIER__V1__STACKS_QUERY__INIT;
    Querier__V1__Stacks answer = QUERIER__V1__STACKS__INIT;
    request.profile_typeid = INUSE;
    request.start = (TEST_EPOCH_NS + 9 * MINUTE_NS) / MILLISECOND_NS;
    request.end = (TEST_EPOCH_NS + HOUR_NS) / MILLISECOND_NS;
    struct querier_call at = {&fixture->arena, store, TEST_EPOCH_NS + 11 * MINUTE_NS};
    assert_ok(querier_stacks(&at, &request, &answer));
    assert_int_equal(answer.flamegraph->total, 8 * MIB);
}

static void series_are_grouped_limited_and_filtered_by_call_site(void **state)
{
    run_a_deploy(*state);
    const char *answer =
        call(*state, "SelectSeries",
             query(*state, INUSE, 20, 40, "'step': 1200, 'group_by': ['release', 'absent']"));
    assert_string_equal(numbers(*state, answer, "'value':", MIB), "12 30");
    assert_contains(answer, "{'labels':[{'name':'release','value':'v1'}],'points':[{'value':"
                            "12582912,'timestamp':'1767226800000'}]}");
    assert_string_equal(
        points(*state,
               query(*state, INUSE, 20, 40, "'step': 1200, 'groupBy': ['release'], 'limit': '1'"),
               MIB),
        "30");
    const char *site = "'step': 1200, 'stackTraceSelector': {'callSite': [{'name': 'main.main'}, "
                       "{'name': 'main.a'}]}";
    assert_string_equal(points(*state, query(*state, INUSE, 20, 40, site), MIB), "12 0");
    assert_near(total(*state, query(*state, INUSE, 0, 40, site)), 6 * MIB, 0);
}

static void selectors_are_read_as_prometheus_reads_them(void **state)
{
    static const char *const cases[][2] = {
        {"{}", "'a','b'"},
        {"", "'a','b'"},
        {INUSE "{}", "'a','b'"},
        {CPU "{}", ""},
        {" { release = \\'v2\\' ,\\n service_name=\\'api\\', }", "'a'"},
        {"{\\'app.zone\\'=\\'eu\\',instance!~`\\\\w\\\\d|a`}", "'b'"},
        {"{release=~\\'v\\'}", ""},
        {"{__profile_type__=\\'undefined\\',absent=\\'\\'}", "'a','b'"},
        {"{__profile_type__=\\'" CPU "\\'}", ""},
    };
    struct fixture *fixture = *state;
    run_a_deploy(fixture);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            call(fixture, "LabelValues",
                 arena_printf(&fixture->arena, "{'name': 'instance', 'matchers': ['%s']}",
                              cases[i][0])),
            arena_printf(&fixture->arena, "{'names':[%s]}", cases[i][1]));
}

static void small_nodes_fold_into_other_and_keep_the_total(void **state)
{
    run(*state, "v1", "a", 0, 2, "m;a;x=5 m;a=2 m;b=3 m;c;y=1 n=1");
    const char *answer =
        call(*state, "SelectMergeStacktraces", query(*state, OBJECTS, 0, 2, "'maxNodes': 4"));
    assert_string_equal(
        answer, "{'flamegraph':{'names':['total','m','other','a','x'],'levels':["
                "{'values':['0','12288','0','0']},"
                "{'values':['0','11264','0','1','0','1024','1024','2']},"
                "{'values':['0','7168','2048','3','0','4096','4096','2']},"
                "{'values':['2048','5120','5120','4']}],'total':'12288','maxSelf':'5120'}}");
}

/* Long lives are read in other ways than short ones, and must come to the same. */
static void any_window_agrees_with_the_processes_that_ran_in_it(void **state)
{
    struct fixture *fixture = *state;
    enum { PROCESS_COUNT = 5, LAST_MINUTE = 600 };
    int starts[PROCESS_COUNT], ends[PROCESS_COUNT];
    for (int i = 0; i < PROCESS_COUNT; i++) {
        starts[i] = (int)random_below(fixture, 300);
        ends[i] = starts[i] + 2 + (int)random_below(fixture, 298);
        run(fixture, "v1", arena_printf(&fixture->arena, "%d", i), starts[i], ends[i],
            arena_printf(&fixture->arena, "main.a=%d", i + 1));
    }
    for (int round = 0; round < 12; round++) {
        double length = 1 + (double)random_below(fixture, round % 2 ? 20 : LAST_MINUTE);
        double start = (double)random_below(fixture, LAST_MINUTE / 2), end = start + length;
        double level = 0, amount = 0;
        for (int i = 0; i < PROCESS_COUNT; i++) {
            double minutes = fmax(fmin(end, ends[i]) - fmax(start, starts[i]), 0);
            level += (i + 1) * minutes / length;
            amount += minutes;
        }
        assert_near(total(fixture, query(fixture, INUSE, start, end, "")), level * MIB, 1);
        assert_near(total(fixture, query(fixture, ALLOC, start, end, "")), amount * MIB, 1);
        const char *step = arena_printf(&fixture->arena, "'step': %.0f", length * 60);
        assert_near(strtod(points(fixture, query(fixture, INUSE, end, end, step), MIB), NULL),
                    level, 1e-3);
        assert_near(strtod(points(fixture, query(fixture, OBJECTS, end, end, step), KIB), NULL),
                    level, 1e-3);
        assert_near(strtod(points(fixture, query(fixture, ALLOC, end, end, step), MIB), NULL),
                    amount, 1e-2);
    }
}

static void bad_requests_name_their_fault(void **state)
{
    static const struct {
        const char *method, *type, *more, *part;
        enum error_kind kind;
    } cases[] = {
        {"SelectSeries", "undefined", "'step': 15", "not a profile type", ERROR_USAGE},
        {"SelectSeries", INUSE, "", "the step must be", ERROR_USAGE},
        {"SelectSeries", INUSE, "'step': 'NaN'", "the step must be", ERROR_USAGE},
        {"SelectSeries", INUSE, "'step': 0.001", "limit of 1000000 points", ERROR_TOO_LARGE},
        {"SelectSeries", INUSE, "'groupBy': 'release'", "groupBy: it must be an array",
         ERROR_USAGE},
        {"SelectMergeProfile", INUSE, "'labelSelector': 'api'", "not a selector", ERROR_USAGE},
        {"SelectMergeProfile", INUSE, "'labelSelector': '{a=~\\'(\\'}'", "regular expression",
         ERROR_USAGE},
        {"SelectMergeProfile", INUSE, "'maxNodes': 'many'", "maxNodes", ERROR_USAGE},
        {"SelectMergeStacktraces", INUSE, "'spanSelector': ['1']", "span", ERROR_UNSUPPORTED},
        {"SelectMergeStacktraces", INUSE, "'format': 'PROFILE_FORMAT_DOT'", "pprof only",
         ERROR_UNSUPPORTED},
        {"SelectMergeStacktraces", INUSE, "'stackTraceSelector': {'frameFilter': {}}", "call site",
         ERROR_UNSUPPORTED},
        {"Diff", INUSE, "", "a left and a right", ERROR_USAGE},
    };
    run_a_deploy(*state);
    const char *answer;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_error(try_call(*state, cases[i].method,
                              query(*state, cases[i].type, 0, 40, cases[i].more), &answer),
                     cases[i].kind, cases[i].part);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(memory_in_use_is_a_level_at_any_step),
        TEST(a_counter_is_an_amount_for_each_step_also_across_a_restart),
        TEST(cpu_time_fills_the_time_between_profiles),
        TEST(a_process_whose_next_snapshot_is_not_due_still_runs),
        TEST(series_are_grouped_limited_and_filtered_by_call_site),
        TEST(selectors_are_read_as_prometheus_reads_them),
        TEST(small_nodes_fold_into_other_and_keep_the_total),
        TEST(any_window_agrees_with_the_processes_that_ran_in_it),
        TEST(bad_requests_name_their_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
