#include "tests/support/results.h"

#include "base/units.h"
#include "diff/analysis/source.h"
#include "diff/memory_results.h"
#include "diff/scorecard.h"
#include "tests/support/stacks.h"
#include "tests/support/test.h"

#include <math.h>

static const int64_t start_unix_ns = 1767225600 * SECOND_NS;
static const double mib = 1024 * 1024;

struct maker {
    struct arena *arena;
    const char *planted;
};

#define COPY(maker, type, ...) \
    ((type *)arena_copy((maker)->arena, &(type){__VA_ARGS__}, sizeof(type)))

static const char *text(const struct maker *maker, const char *usual)
{
    return maker->planted ? maker->planted : usual;
}

static struct measure make_measure(const struct maker *maker)
{
    return (struct measure){"heap", text(maker, "inuse_space"), "bytes", "count", BY_OWNER};
}

static struct estimate make_estimate(double base_mib, double new_mib, double margin_mib)
{
    double delta = (new_mib - base_mib) * mib, margin = margin_mib * mib;
    return (struct estimate){
        base_mib * mib,
        new_mib * mib,
        delta,
        delta - margin,
        delta + margin,
        margin / 2,
        1.5 * margin,
        fabs(delta) > margin,
        .adjusted = {delta, delta - margin, delta + margin, margin / 2, base_mib * mib}};
}

static struct deciding_change make_deciding(const struct maker *maker, struct estimate estimate)
{
    return (struct deciding_change){text(maker, "inuse_space"), estimate};
}

static const struct traffic *make_traffic(const struct maker *maker)
{
    return COPY(maker, struct traffic, 200, 210, 1.05, text(maker, "http_requests_total"));
}

static struct side_summary make_side(const struct maker *maker, const char *release,
                                     double total_mib)
{
    return (struct side_summary){
        .selector = text(maker, release),
        .description = text(maker, arena_printf(maker->arena, "release %s of shop", release)),
        .service = text(maker, "shop"),
        .release = text(maker, release),
        .process_count = 3,
        .snapshot_count = 90,
        .observation_count = 60,
        .stale_count = 21,
        .warmup_count = 9,
        .first_unix_ns = start_unix_ns,
        .last_unix_ns = start_unix_ns + HOUR_NS,
        .total = total_mib * mib,
    };
}

static struct location make_place(const struct maker *maker, const char *name, const char *file)
{
    return (struct location){.name = text(maker, name),
                             .file = text(maker, file),
                             .line = 40,
                             .dso = text(maker, "shop")};
}

static struct diff_row make_row(const struct maker *maker, const char *name, const char *file,
                                double base_mib, double new_mib)
{
    struct diff_row row = {.location = make_place(maker, name, file),
                           .estimate = make_estimate(base_mib, new_mib, 1)};
    row.delta_objects = (new_mib - base_mib) * 256;
    row.status = row.estimate.is_significant ? diff_row_section(&row) : ROW_UNCHANGED;
    return row;
}

static point_list make_points(const struct maker *maker, double first_mib, double step_mib)
{
    point_list points = {0};
    for (int i = 0; i < 20; i++)
        VECTOR_PUSH(
            maker->arena, &points,
            (struct point){start_unix_ns + i * MINUTE_NS, (first_mib + i * step_mib) * mib});
    return points;
}

static text_vector make_texts(const struct maker *maker, const char *usual)
{
    text_vector texts = {0};
    VECTOR_PUSH(maker->arena, &texts, text(maker, usual));
    return texts;
}

static struct stack_set *make_stacks(const struct maker *maker, bool has_base)
{
    struct stack_set *set = test_stacks_new(maker->arena, has_base);
    set->measure = make_measure(maker);
    test_stacks_add(maker->arena, set, "main.main main.go 9;cache.Put cache.go 41",
                    has_base * 4 * mib, 20 * mib, mib);
    test_stacks_add(maker->arena, set, "main.main main.go 12;main.parse main.go 30",
                    has_base * 9 * mib, 5 * mib, mib);
    test_stacks_add(maker->arena, set, "main.main main.go 14", has_base * 2 * mib, 2.5 * mib, mib);
    for (size_t i = 0; maker->planted && i < set->frames.count; i++) {
        set->frames.items[i].name =
            arena_printf(maker->arena, "%s%s", maker->planted, set->frames.items[i].name);
        set->frames.items[i].file = maker->planted;
    }
    return set;
}

static struct gate *make_gate(const struct maker *maker)
{
    struct gate *gate = COPY(maker, struct gate, .outcome = GATE_FAILED);
    VECTOR_PUSH(maker->arena, &gate->rules,
                (struct gate_rule){text(maker, "--max-growth 10%"), GATE_FAILED,
                                   text(maker, "the total grew by at least 11.0 MiB")});
    VECTOR_PUSH(maker->arena, &gate->rules,
                (struct gate_rule){"--budget parse=1MiB", GATE_PASSED, "the rows did not grow"});
    return gate;
}

static void add_background(const struct maker *maker, struct diff_result *diff)
{
    struct arena *arena = maker->arena;
    VECTOR_PUSH(arena, &diff->renames,
                (struct rename){text(maker, "example.com/shop/cache.Put"),
                                text(maker, "example.com/shop/v2/cache.Put"), "major version"});
    VECTOR_PUSH(arena, &diff->findings,
                (struct finding){"heavy-init", SEVERITY_INFO, FINDING_RESOLVED, NULL,
                                 "Package initialization held 30% of the heap.",
                                 "Load tables lazily."});
    VECTOR_PUSH(arena, &diff->findings,
                (struct finding){"dominant-site", SEVERITY_WARNING, FINDING_NEW,
                                 text(maker, "cache.Put"),
                                 text(maker, "One site holds 37% of the heap."),
                                 text(maker, "Check that it has a bound.")});
    VECTOR_PUSH(arena, &diff->context,
                (struct context_figure){"rss", "RSS", "bytes", 91 * mib, 119 * mib});
    diff->deciding = make_deciding(maker, diff->total);
    diff->traffic = make_traffic(maker);
    diff->learned_release_count = 12;
    const struct memory_parts parts[] = {
        {91 * mib, 40 * mib, 35 * mib, 2 * mib, 4 * mib, 10 * mib},
        {119 * mib, 54 * mib, 48 * mib, 2 * mib, 5 * mib, 10 * mib}};
    diff->memory = arena_copy(arena, parts, sizeof parts);
    VECTOR_PUSH(arena, &diff->causes,
                (struct cause){text(maker, "cache.Put"), make_estimate(4, 20, 1)});
    VECTOR_PUSH(arena, &diff->moves,
                (struct move){text(maker, "main.warmCache"), text(maker, "main.fillShards"),
                              text(maker, "main.open"), 2 * mib});
    diff->warnings = make_texts(maker, "The newer processes are much younger.");
    diff->notes = make_texts(maker, "A profile shows who allocated, not who retains.");
}

struct diff_result *test_diff(struct arena *arena, const char *planted)
{
    const struct maker *maker = &(struct maker){arena, planted};
    struct diff_result *diff = COPY(
        maker, struct diff_result, .measure = make_measure(maker), .verdict = VERDICT_REGRESSED,
        .is_confident = true, .has_noise_model = true, .side_count = 2,
        .total = make_estimate(40, 54, 3), .largest_row_name = text(maker, "cache.Put"),
        .largest_row_detectable = 2 * mib, .new_row_detectable = mib, .other_count = 53,
        .other_delta = 0.5 * mib, .gate = make_gate(maker), .stacks = make_stacks(maker, true));
    diff->sides = ARENA_ARRAY(arena, struct side_summary, 3);
    diff->sides[0] = make_side(maker, "v1", 40);
    diff->sides[1] = make_side(maker, "v2", 54);
    diff->sides[2] = make_side(maker, "v3", 55);
    VECTOR_PUSH(arena, &diff->rows,
                make_row(maker, "example.com/shop/v2/cache.Put", "/src/cache/cache.go", 4, 20));
    VECTOR_PUSH(arena, &diff->rows, make_row(maker, "main.parse", "/src/main.go", 9, 5));
    VECTOR_PUSH(arena, &diff->rows,
                make_row(maker, "github.com/golang/snappy.(*Writer).Reset", "encode.go", 0, 3));
    VECTOR_PUSH(arena, &diff->rows, make_row(maker, "main.warmCache", "", 2, 0));
    VECTOR_PUSH(arena, &diff->rows, make_row(maker, "main.main", "/src/main.go", 2, 2.5));
    diff->rows.items[0].renamed_from = text(maker, "example.com/shop/cache.Put");
    diff->rows.items[2].location.via = text(maker, "main.(*journal).append");
    diff->rows.items[1].location.frames = make_texts(maker, "main.parse");
    VECTOR_PUSH(arena, &diff->rows.items[1].location.frames, text(maker, "main.main"));
    add_background(maker, diff);
    return diff;
}

static const struct top_result *make_top(const struct maker *maker)
{
    struct top_result *top = COPY(maker, struct top_result, .measure = make_measure(maker),
                                  .side = make_side(maker, "v2", 54), .other_count = 7,
                                  .other_flat = 31.5 * mib, .stacks = make_stacks(maker, false));
    VECTOR_PUSH(maker->arena, &top->rows,
                (struct top_row){make_place(maker, "cache.Put", "cache.go"), 20 * mib, 20 * mib});
    VECTOR_PUSH(maker->arena, &top->rows,
                (struct top_row){make_place(maker, "main.main", "main.go"), 2.5 * mib, 27.5 * mib});
    return top;
}

static struct release_info make_release(const struct maker *maker, int index)
{
    int64_t first_unix_ns = start_unix_ns + index * DAY_NS;
    return (struct release_info){text(maker, "shop"),
                                 text(maker, arena_printf(maker->arena, "v%d", index)),
                                 RELEASE_FROM_BUILD_INFO,
                                 first_unix_ns,
                                 first_unix_ns + HOUR_NS,
                                 3,
                                 90};
}

static struct history_service make_service_history(const struct maker *maker)
{
    static const double totals_mib[] = {39, 40, 54};
    struct history_service service = {text(maker, "shop"), make_measure(maker), .has_overall = true,
                                      .overall = make_estimate(39, 54, 3),
                                      .overall_verdict = VERDICT_REGRESSED};
    for (int i = 0; i < 3; i++)
        VECTOR_PUSH(
            maker->arena, &service.releases,
            (struct history_release){
                make_release(maker, i), totals_mib[i] * mib, mib, .has_change = i > 0,
                .change = make_estimate(totals_mib[MAX(i - 1, 0)], totals_mib[i], 3),
                .verdict = i == 2 ? VERDICT_REGRESSED : VERDICT_NO_CHANGE, .is_confident = i == 2,
                .live_heap_bytes = NAN, .rss_bytes = 2 * totals_mib[i] * mib,
                .points = make_points(maker, totals_mib[i] - 4 * (i == 2), 0.4 * (i == 2))});
    for (size_t i = 1; i < service.releases.count; i++) {
        struct history_release *release = &service.releases.items[i];
        release->replaced = release[-1].info.name;
        release->deciding = make_deciding(maker, release->change);
        release->traffic_ratio = 1;
    }
    service.overall_deciding = make_deciding(maker, service.overall);
    service.releases.items[2].cause = text(maker, "cache.Put");
    service.drift = COPY(maker, struct drift, text(maker, "v0"), service.overall_deciding,
                         text(maker, "cache.Put"));
    struct diff_row mover = make_row(maker, "cache.Put", "cache.go", 4, 20);
    service.releases.items[2].mover = arena_copy(maker->arena, &mover, sizeof mover);
    VECTOR_PUSH(maker->arena, &service.change_points,
                (struct change_point){mover.location.name, text(maker, "v2"), mover.estimate});
    return service;
}

static const struct history_result *make_history(const struct maker *maker)
{
    struct history_result *history = COPY(maker, struct history_result, .function = maker->planted);
    VECTOR_PUSH(maker->arena, &history->services, make_service_history(maker));
    return history;
}

static memory_point_list make_memory(const struct maker *maker)
{
    point_list live = make_points(maker, 50, 0.4);
    memory_point_list points = {0};
    for (size_t i = 0; i < live.count; i++) {
        double bytes = live.items[i].value;
        VECTOR_PUSH(
            maker->arena, &points,
            (struct memory_point){live.items[i].time_unix_ns,
                                  {2 * bytes + 26 * mib, bytes, bytes, 2 * mib, 4 * mib, 20 * mib},
                                  40,
                                  200});
    }
    return points;
}

static struct leak_row make_growth(const struct maker *maker, struct location location,
                                   enum growth_status status, double per_hour_mib, double now_mib)
{
    struct leak_row row = {location,
                           "bytes",
                           status,
                           per_hour_mib * mib,
                           (per_hour_mib - 2) * mib,
                           (per_hour_mib + 2) * mib,
                           now_mib * mib,
                           status == GROWTH_LEAK ? 0.97 : NAN,
                           .rise_ns = 20 * MINUTE_NS,
                           .ends_at = status == GROWTH_FILLING ? 8 * mib : NAN,
                           .points =
                               make_points(maker, now_mib - per_hour_mib / 3, per_hour_mib / 60)};
    row.onset_unix_ns = row.points.items[0].time_unix_ns;
    VECTOR_PUSH(maker->arena, &row.instances, text(maker, "pod-a"));
    return row;
}

static const struct leaks_result *make_leaks(const struct maker *maker)
{
    struct leaks_result *leaks = COPY(
        maker, struct leaks_result, .measure = make_measure(maker), .verdict = VERDICT_LEAK,
        .side = make_side(maker, "v2", 54), .window_ns = HOUR_NS, .collection_count = 30,
        .needed_count = 16, .summary = text(maker, "cache.Put grew by 21.0 MiB an hour for 20m"),
        .cause = text(maker, "cache.Put"),
        .total = make_growth(maker, (struct location){0}, GROWTH_LEAK, 24, 58),
        .limit = {256 * mib, "container", "RSS", 142 * mib, 8550}, .instance = text(maker, "pod-a"),
        .memory = make_memory(maker),
        .memory_change = "the live heap grew by 8.0 MiB: a heap profile shows who allocated it");
    VECTOR_PUSH(
        maker->arena, &leaks->rows,
        make_growth(maker, make_place(maker, "cache.Put", "cache.go"), GROWTH_LEAK, 21, 23));
    VECTOR_PUSH(
        maker->arena, &leaks->rows,
        make_growth(maker, make_place(maker, "main.parse", "main.go"), GROWTH_FILLING, 3, 5));
    VECTOR_PUSH(maker->arena, &leaks->others,
                make_growth(maker, (struct location){"live heap", ""}, GROWTH_LEAK, 24, 58));
    return leaks;
}

static const struct memory_result *make_memory_result(const struct maker *maker)
{
    memory_point_list points = make_memory(maker);
    struct memory_result *memory =
        COPY(maker, struct memory_result, .side = make_side(maker, "v2", 54),
             .parts = points.items[points.count - 1].parts, .points = points, .other_count = 2,
             .change = "the live heap grew by 7.6 MiB: a heap profile shows who allocated it");
    const struct series *series =
        COPY(maker, struct series, .process = 4, .release = text(maker, "v2"),
             .instance = text(maker, "pod-a"), .started_unix_ns = points.items[0].time_unix_ns,
             .last_unix_ns = points.items[points.count - 1].time_unix_ns);
    VECTOR_PUSH(maker->arena, &memory->processes,
                (struct process_memory){series, points, 150 * mib, 256 * mib, NAN});
    return memory;
}

static const struct postmortem_result *make_postmortem(const struct maker *maker)
{
    struct postmortem_result *postmortem =
        COPY(maker, struct postmortem_result, .process_count = 9);
    memory_point_list points = make_memory(maker);
    int64_t start_ns = points.items[0].time_unix_ns,
            end_ns = points.items[points.count - 1].time_unix_ns;
    struct death death = {
        text(maker, "shop"),
        text(maker, "pod-a"),
        text(maker, "v2"),
        4,
        end_ns + 3 * SECOND_NS,
        start_ns - HOUR_NS,
        end_ns,
        DEATH_OOM,
        "it ran out of memory and was killed (OOMKilled)",
        COPY(maker, struct termination, .exit_code = 137, .restart_count = 2),
        points,
        {144 * mib, "container"},
        start_ns,
        text(maker, "the heap grew from 50.0 MiB to 57.6 MiB in 19m, most of it in cache.Put"),
        .snapshot = 812,
        .snapshot_unix_ns = end_ns};
    VECTOR_PUSH(maker->arena, &death.rows,
                (struct death_row){make_place(maker, "cache.Put", "cache.go"), 4 * mib, 11 * mib});
    VECTOR_PUSH(maker->arena, &postmortem->deaths, death);
    VECTOR_PUSH(maker->arena, &postmortem->deaths,
                (struct death){death.service, text(maker, "pod-b"), .time_unix_ns = start_ns,
                               .cause = DEATH_CRASH, .reason = "it exited with status 1",
                               .limit.value = NAN});
    return postmortem;
}

static const struct fleet_result *make_fleet(const struct maker *maker)
{
    struct memory_point point = make_memory(maker).items[0];
    struct fleet_result *fleet = COPY(maker, struct fleet_result, point.time_unix_ns - 7 * DAY_NS);
    struct fleet_service entry = {text(maker, "shop"),
                                  text(maker, "v2"),
                                  point.time_unix_ns,
                                  3,
                                  0,
                                  point.parts,
                                  150 * mib,
                                  256 * mib,
                                  NAN,
                                  .change = {"rss", 90 * mib, 126 * mib, text(maker, "cache.Put")},
                                  .advice = {NAN, NAN, "it is still growing"}};
    VECTOR_PUSH(maker->arena, &entry.attention,
                text(maker, "leak: cache.Put grew by 21.0 MiB an hour for 20m"));
    VECTOR_PUSH(maker->arena, &entry.troubles,
                (struct trouble){"leak", NULL, text(maker, "cache.Put"),
                                 text(maker, "cache.Put grew by 21.0 MiB an hour for 20m")});
    VECTOR_PUSH(maker->arena, &fleet->services, entry);
    VECTOR_PUSH(maker->arena, &fleet->services,
                (struct fleet_service){text(maker, "search"), text(maker, "v7"), point.time_unix_ns,
                                       8, 0, point.parts, 150 * mib, NAN, NAN,
                                       .advice = {192 * mib, 152 * mib}});
    return fleet;
}

static const struct why_result *make_why(const struct maker *maker)
{
    struct history_service history = make_service_history(maker);
    struct why_result *why = COPY(maker, struct why_result, .measure = make_measure(maker),
                                  .sides = {make_side(maker, "v1", 40), make_side(maker, "v2", 54)},
                                  .row = make_row(maker, "cache.Put", "/src/cache/cache.go", 4, 20),
                                  .history = arena_copy(maker->arena, &history, sizeof history));
    VECTOR_PUSH(maker->arena, &why->callers,
                (struct why_part){text(maker, "main.serve < main.main"), 4 * mib, 20 * mib});
    VECTOR_PUSH(maker->arena, &why->lines,
                (struct why_part){text(maker, "cache.go:41"), 4 * mib, 20 * mib});
    VECTOR_PUSH(maker->arena, &why->sizes, (struct why_part){"4.0 KiB", 4 * mib, 20 * mib});
    for (size_t i = 0; i < 4; i++)
        VECTOR_PUSH(maker->arena, &why->processes,
                    (struct why_process){i / 2, text(maker, i % 2 ? "pod-b" : "pod-a"),
                                         (int64_t)i + 1, (i < 2 ? 4 : 20) * mib, mib / 2});
    return why;
}

static const struct source_result *make_source(const struct maker *maker)
{
    struct source_result *source = ARENA_NEW(maker->arena, struct source_result);
    assert_ok(
        source_sum(maker->arena, make_stacks(maker, true), "main.main|Put", false, 0, source));
    struct source_function *function = &source->functions.items[1];
    function->path = text(maker, "/src/main.go");
    function->lines.items[0].text = text(maker, "\tcache.Put(key, page)");
    function->lines.items[1].text = text(maker, "\tif parse(page) {");
    function->lines.items[2].text = text(maker, "\t\tindex = make([]int, size)");
    function->lines.items[2].follows_gap = true;
    source->sides = test_diff(maker->arena, maker->planted)->sides;
    return source;
}

static struct status_result *make_status(const struct maker *maker)
{
    const char *service = text(maker, "shop"), *instance = text(maker, "pod-a"),
               *kind = text(maker, "heap");
    const char *cause = text(maker, "connection refused");
    int64_t now = start_unix_ns + HOUR_NS;
    struct status_result *status =
        COPY(maker, struct status_result, .store = {text(maker, "history.db"), 1, 3 * MIB},
             .now_unix_ns = now);
    VECTOR_PUSH(maker->arena, &status->services,
                (struct service_info){service, start_unix_ns, now, 3, 9, 270});
    VECTOR_PUSH(maker->arena, &status->targets,
                (struct target_info){service, instance, kind, text(maker, "http://pod-a:6060"),
                                     now - 5 * MINUTE_NS, now - 20 * SECOND_NS, cause, 55, 5, 5});
    VECTOR_PUSH(
        maker->arena, &status->targets,
        (struct target_info){service, "pod-b", kind, "http://pod-b:6060", now, 0, NULL, 60});
    VECTOR_PUSH(maker->arena, &status->gaps,
                (struct gap_info){service, instance, kind, cause, now - 4 * MINUTE_NS, now, 5});
    VECTOR_PUSH(maker->arena, &status->pinned,
                (struct snapshot_info){812, 7, service, text(maker, "v2"), instance, kind,
                                       text(maker, "inuse_space"), "bytes", now - 5 * MINUTE_NS,
                                       58 * MIB, .is_pinned = true});
    return status;
}

static const release_list *make_releases(const struct maker *maker)
{
    release_list *releases = ARENA_NEW(maker->arena, release_list);
    for (int i = 0; i < 2; i++)
        VECTOR_PUSH(maker->arena, releases, make_release(maker, i));
    return releases;
}

static const struct scorecard *make_scorecard(const struct maker *maker)
{
    const struct diff_result *diff = test_diff(maker->arena, maker->planted);
    const struct signal signals[] = {
        {"heap", SIGNAL_FAILED, "bytes", diff->total, text(maker, "cache.Put"),
         text(maker, "live heap +14.0 MiB (+35%), over the tolerance of 5%")},
        {"alloc", SIGNAL_PASSED, "bytes/second", make_estimate(12, 12.2, 1),
         .reason = "allocation +204.8 KiB/s (+1.7%)"},
        {"cpu", SIGNAL_ABSENT, .reason = "not collected"},
        {text(maker, "--budget parse=1MiB"), SIGNAL_UNDECIDED,
         .reason = text(maker, "no function on either side matches it")}};
    struct scorecard *card =
        COPY(maker, struct scorecard, GATE_FAILED,
             arena_printf(maker->arena, "heap: %s", signals[0].reason), "heap", signals[0].cause,
             &diff->sides[0], &diff->sides[1], diff->traffic, diff->learned_release_count,
             .acceptance = maker->planted, .warnings = diff->warnings, .notes = diff->notes);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        VECTOR_PUSH(maker->arena, &card->signals, signals[i]);
    return card;
}

struct result test_result(struct arena *arena, enum result_type type, const char *planted)
{
    const struct maker *maker = &(struct maker){arena, planted};
    switch (type) {
    case RESULT_DIFF:
        return (struct result){type, .diff = test_diff(arena, planted)};
    case RESULT_TOP:
        return (struct result){type, .top = make_top(maker)};
    case RESULT_HISTORY:
        return (struct result){type, .history = make_history(maker)};
    case RESULT_LEAKS:
        return (struct result){type, .leaks = make_leaks(maker)};
    case RESULT_MEMORY:
        return (struct result){type, .memory = make_memory_result(maker)};
    case RESULT_POSTMORTEM:
        return (struct result){type, .postmortem = make_postmortem(maker)};
    case RESULT_FLEET:
        return (struct result){type, .fleet = make_fleet(maker)};
    case RESULT_WHY:
        return (struct result){type, .why = make_why(maker)};
    case RESULT_SOURCE:
        return (struct result){type, .source = make_source(maker)};
    case RESULT_GATE:
        return (struct result){type, .scorecard = make_scorecard(maker)};
    case RESULT_SERVICES:
        return (struct result){type, .services = &make_status(maker)->services};
    case RESULT_RELEASES:
        return (struct result){type, .releases = make_releases(maker)};
    case RESULT_SNAPSHOTS:
        return (struct result){type, .snapshots = &make_status(maker)->pinned};
    default:
        return (struct result){RESULT_STATUS, .status = make_status(maker)};
    }
}

const char *test_render(struct arena *arena, struct result result, struct report_options options)
{
    struct buffer out = {0};
    assert_ok(report_render(&result, &options, &out));
    const char *report = arena_text(arena, buffer_text(&out));
    buffer_release(&out);
    return report;
}
