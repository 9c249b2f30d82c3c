#include "diff/analysis/deaths.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/analysis/growth_search.h"

#include <math.h>

enum { FAILED_SCRAPE_COUNT = 3, SIBLING_COUNT = 3, MOST_VANISHED_COUNT = 50 };

/* How long a process may outlast its replacement's start, or its leaving discovery. */
static const int64_t handover_ns = 5 * MINUTE_NS;

/* A release is being retired if none of its processes lasts this much longer. */
static const int64_t rollout_ns = 30 * MINUTE_NS;

static const int64_t clock_skew_ns = 30 * SECOND_NS;

struct release_span {
    int64_t first_unix_ns, last_unix_ns;
};

struct inquiry {
    struct arena *arena;
    const struct death_search *search;
    termination_list terminations;
    gap_list gaps;
    struct interner releases;
    VECTOR(struct release_span) spans; /* of each of those */
    int64_t newest_unix_ns;
    size_t vanished_count; /* that were looked into */
    ending_list *out;
};

static void find_spans(struct inquiry *inquiry)
{
    const life_list *lives = inquiry->search->lives;
    for (const struct life *life = lives->items; life < lives->items + lives->count; life++) {
        uint32_t release =
            interner_add_text(inquiry->arena, &inquiry->releases, life->series->release);
        if (release == inquiry->spans.count)
            VECTOR_PUSH(inquiry->arena, &inquiry->spans,
                        (struct release_span){life->first_unix_ns});
        struct release_span *span = &inquiry->spans.items[release];
        span->last_unix_ns = MAX(span->last_unix_ns, life->last_unix_ns);
        inquiry->newest_unix_ns = MAX(inquiry->newest_unix_ns, life->last_unix_ns);
    }
}

static int64_t grace_ns(const struct life *life)
{
    return MAX(handover_ns, FAILED_SCRAPE_COUNT * life->interval_ns);
}

/* Whether a deploy explains its end, if a release that ends within `retiring_ns` was retired. */
static bool is_deploy_within(const struct inquiry *inquiry, const struct life *life,
                             int64_t retiring_ns)
{
    const life_list *lives = inquiry->search->lives;
    uint32_t own = interner_find_text(&inquiry->releases, life->series->release);
    int64_t end_ns = life->last_unix_ns, until_ns = end_ns + grace_ns(life);
    bool is_retired = inquiry->spans.items[own].last_unix_ns < end_ns + retiring_ns;
    for (size_t i = own + 1; is_retired && i < inquiry->spans.count; i++)
        if (inquiry->spans.items[i].first_unix_ns <= until_ns &&
            inquiry->spans.items[i].last_unix_ns > end_ns)
            return true;
    /* A step of a slow rollout; or of a rollback, which starts its replacement at once. */
    for (const struct life *other = life + 1;
         other < lives->items + lives->count && other->first_unix_ns <= until_ns; other++) {
        if (other->first_unix_ns < end_ns - handover_ns)
            continue;
        uint32_t release = interner_find_text(&inquiry->releases, other->series->release);
        if (release > own || (release < own && (is_retired || other == life->successor)))
            return true;
    }
    return false;
}

static bool is_deploy(const struct inquiry *inquiry, const struct life *life)
{
    return is_deploy_within(inquiry, life, rollout_ns);
}

/* Nothing replaced it, and others of its release still run, as they do beside a canary. */
static bool has_ended_alone(const struct inquiry *inquiry, const struct life *life)
{
    uint32_t own = interner_find_text(&inquiry->releases, life->series->release);
    return inquiry->spans.items[own].last_unix_ns + grace_ns(life) >= inquiry->newest_unix_ns &&
           !is_deploy_within(inquiry, life, grace_ns(life));
}

static bool has_left_discovery(const struct inquiry *inquiry, const char *instance,
                               int64_t time_unix_ns, int64_t within_ns)
{
    const termination_list *all = &inquiry->terminations;
    for (const struct termination *one = all->items; one < all->items + all->count; one++)
        if (one->has_left_discovery && llabs(one->time_unix_ns - time_unix_ns) <= within_ns &&
            text_equal(one->instance, instance))
            return true;
    return false;
}

static void add_death(struct inquiry *inquiry, const struct life *life, struct death death)
{
    death.service = inquiry->search->service;
    if (life) {
        death.instance = life->series->instance;
        death.release = life->series->release;
        death.process = life->series->process;
        death.started_unix_ns = life->series->started_unix_ns;
        death.last_seen_unix_ns = life->last_unix_ns;
        death.time_unix_ns = MAX(death.time_unix_ns, life->last_unix_ns);
    }
    death.limit = (struct memory_limit){NAN, .now = NAN, .seconds_left = NAN};
    if (death.time_unix_ns >= inquiry->search->since_unix_ns)
        VECTOR_PUSH(inquiry->arena, inquiry->out, (struct ending){death, life});
}

/* The last process of its instance to start before it, unless that went on. */
static const struct life *find_terminated(const life_list *lives, const struct termination *end)
{
    for (size_t i = lives->count; i-- > 0;) {
        const struct life *life = &lives->items[i];
        if (life->series->started_unix_ns <= end->time_unix_ns &&
            text_equal(life->series->instance, end->instance))
            return life->last_unix_ns <= end->time_unix_ns + clock_skew_ns ? life : NULL;
    }
    return NULL;
}

/* A program that is told to stop exits with 0 or by the signal; Go, as process 1, with 2. */
static bool was_stopped(const struct inquiry *inquiry, const struct termination *end,
                        const struct life *life)
{
    if (life && life->successor)
        return !text_equal(life->series->release, life->successor->series->release);
    int64_t status = end->exit_code;
    return !status ||
           (has_left_discovery(inquiry, end->instance, end->time_unix_ns, handover_ns) &&
            (status == 2 || status == 137 || status == 143 || (life && is_deploy(inquiry, life))));
}

static void judge_termination(struct inquiry *inquiry, const struct termination *end,
                              const struct life *life)
{
    struct death death = {
        .instance = end->instance, .time_unix_ns = end->time_unix_ns, .termination = end};
    if (text_equal(end->reason, TERMINATION_OUT_OF_MEMORY)) {
        death.cause = DEATH_OOM;
        death.reason = "it ran out of memory and was killed (OOMKilled)";
    } else if (text_equal(end->reason, "Evicted")) {
        death.cause = DEATH_EVICTED;
        death.reason = "it was evicted from its node";
    } else if (was_stopped(inquiry, end, life)) {
        return;
    } else {
        death.cause = end->exit_code ? DEATH_CRASH : DEATH_UNKNOWN;
        death.reason =
            arena_printf(inquiry->arena, "it exited with status %lld%s", (long long)end->exit_code,
                         end->exit_code == 137 ? ", from SIGKILL"
                         : end->exit_code      ? ""
                                               : " and was restarted");
    }
    add_death(inquiry, life, death);
}

static bool has_same_labels(const struct label_set *a, const struct label_set *b)
{
    for (size_t i = 0; i < MIN(a->count, b->count); i++)
        if (!text_equal(a->items[i].key, b->items[i].key) ||
            !text_equal(a->items[i].text, b->items[i].text))
            return false;
    return a->count == b->count;
}

/* The store also begins a process when a target's labels change. */
static bool goes_on_as_successor(const struct life *life)
{
    const struct series *next = life->successor->series;
    if (next->started_unix_ns < life->successor->first_unix_ns)
        return next->started_unix_ns < life->last_unix_ns - MIN(clock_skew_ns, life->interval_ns);
    return !has_same_labels(&life->series->labels, &next->labels);
}

/* Other gaps are the collector's own doing, or a refusal by a process that is alive. */
static bool shows_no_answer(const struct gap_info *gap)
{
    static const char *const others[] = {"the collector", "the store", "a scrape took", "HTTP 4"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (text_starts_with(gap->cause, others[i]))
            return false;
    return true;
}

/* The scrapes that failed from the end of a process until the next one. */
static size_t count_failures(const struct inquiry *inquiry, const struct life *life)
{
    int64_t until_ns = life->successor ? life->successor->first_unix_ns : INT64_MAX;
    size_t count = 0;
    for (const struct gap_info *gap = inquiry->gaps.items;
         gap < inquiry->gaps.items + inquiry->gaps.count; gap++)
        if (gap->last_unix_ns > life->last_unix_ns && gap->first_unix_ns < until_ns &&
            (count || gap->first_unix_ns <= life->last_unix_ns + grace_ns(life)) &&
            text_equal(gap->instance, life->series->instance) &&
            text_equal(gap->kind, life->series->sample_types->kind) && shows_no_answer(gap))
            count += gap->scrape_count;
    return count;
}

/* Files that were imported one by one, and jobs that run now and then, are no restarts. */
static bool has_restarted(const struct inquiry *inquiry, const struct life *life)
{
    const struct life *next = life->successor;
    if (!next || !text_equal(life->series->release, next->series->release))
        return false;
    bool is_prompt = next->series->started_unix_ns <= life->last_unix_ns + 2 * grace_ns(life);
    return count_failures(inquiry, life) ||
           (is_prompt && (life->series->snapshot_count > 1 ||
                          life->series->started_unix_ns < life->first_unix_ns));
}

/* Its heap, or its RSS, against that of the oldest processes that outlived it. */
static struct error *is_outsize(const struct inquiry *inquiry, const struct life *life, bool *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct death_search *search = inquiry->search;
    int64_t end_ns = life->series->last_unix_ns, since_ns = end_ns - life->interval_ns,
            until_ns = end_ns + grace_ns(life);
    struct series_range ranges[1 + SIBLING_COUNT] = {{life->series, since_ns, until_ns}};
    size_t count = 1;
    for (const struct life *other = search->lives->items;
         other < search->lives->items + search->lives->count && count < COUNT_OF(ranges); other++)
        if (other != life && other->first_unix_ns <= until_ns && other->last_unix_ns > end_ns)
            ranges[count++] = (struct series_range){other->series, since_ns, until_ns};
    struct gauge_set gauges[COUNT_OF(ranges)];
    snapshot_list heaps;
    TRY(store_read_gauges(search->store, ranges, count, gauges));
    TRY(store_list_snapshots(search->store, &scratch,
                             &(struct snapshot_query){{search->service, NULL, "heap", since_ns,
                                                       end_ns + life->interval_ns}},
                             &heaps));
    double rss[2] = {0}, heap[2] = {0}; /* its own, and the others' */
    for (size_t i = 0; i < count; i++)
        if (gauges[i].of[GAUGE_RSS_BYTES].count)
            rss[i > 0] = fmax(rss[i > 0], gauges[i].of[GAUGE_RSS_BYTES].maximum);
    for (size_t i = 0; i < heaps.count; i++) {
        bool is_other = heaps.items[i].process != life->series->process;
        heap[is_other] = fmax(heap[is_other], (double)heaps.items[i].total);
    }
    *out = count > 1 && (rss[0] > OUTSIZE_RATIO * rss[1] || heap[0] > OUTSIZE_RATIO * heap[1]);
    return NULL;
}

/* Where nothing is scraped, a scale-down and a death look alike, but for the process's memory. */
static struct error *judge_vanishing(struct inquiry *inquiry, const struct life *life)
{
    if (life_lasts_until(life, inquiry->newest_unix_ns) ||
        life->series->snapshot_count < STRETCH_PART_COUNT ||
        inquiry->vanished_count++ >= MOST_VANISHED_COUNT)
        return NULL;
    bool is_large;
    TRY(is_outsize(inquiry, life, &is_large));
    if (!is_large)
        return NULL;
    SCOPED(arena_release) struct arena scratch = {0};
    struct side side = life_side(&scratch, inquiry->search->store, life);
    struct growth_search growth;
    TRY(growth_search_run(&scratch, &side, inquiry->search->options,
                          &(struct growth_plan){"heap", "inuse_space"}, &growth));
    for (size_t i = 0; i < growth.suspects.count; i++) {
        if (growth.suspects.items[i].growth->status < GROWTH_YOUNG)
            continue;
        add_death(inquiry, life,
                  (struct death){.reason = "it vanished while it was growing, and larger than the "
                                           "other replicas"});
        break;
    }
    return NULL;
}

static struct error *judge_end(struct inquiry *inquiry, const struct life *life)
{
    if (life->successor && goes_on_as_successor(life))
        return NULL;
    if (has_restarted(inquiry, life))
        add_death(inquiry, life, (struct death){.reason = "it restarted with the same release"});
    else if (has_left_discovery(inquiry, life->series->instance, life->last_unix_ns,
                                grace_ns(life)))
        return NULL;
    else if (is_deploy(inquiry, life))
        return has_ended_alone(inquiry, life) ? judge_vanishing(inquiry, life) : NULL;
    else if (count_failures(inquiry, life) >= FAILED_SCRAPE_COUNT)
        add_death(inquiry, life, (struct death){.reason = "it stopped answering"});
    else
        return judge_vanishing(inquiry, life);
    return NULL;
}

struct error *deaths_find(struct arena *arena, const struct death_search *search, ending_list *out)
{
    struct inquiry inquiry = {arena, search, .out = out};
    const life_list *lives = search->lives;
    struct store_filter filter = {search->service, .since_unix_ns = search->since_unix_ns};
    TRY(store_list_terminations(search->store, arena, &filter, &inquiry.terminations));
    TRY(store_list_gaps(search->store, arena, &filter, 0, &inquiry.gaps));
    find_spans(&inquiry);
    bool *is_told = ARENA_ARRAY(arena, bool, lives->count);
    for (size_t i = 0; i < inquiry.terminations.count; i++) {
        const struct termination *end = &inquiry.terminations.items[i];
        if (end->has_left_discovery)
            continue;
        const struct life *life = find_terminated(lives, end);
        judge_termination(&inquiry, end, life && !is_told[life - lives->items] ? life : NULL);
        if (life)
            is_told[life - lives->items] = true;
    }
    for (size_t i = lives->count; i-- > 0;)
        if (!is_told[i] && lives->items[i].last_unix_ns >= search->since_unix_ns)
            TRY(judge_end(&inquiry, &lives->items[i]));
    return NULL;
}

static int compare_endings(const void *left, const void *right)
{
    const struct death *a = &((const struct ending *)left)->death,
                       *b = &((const struct ending *)right)->death;
    return COMPARE(b->time_unix_ns, a->time_unix_ns) ?: strcmp(a->instance, b->instance);
}

void endings_sort(ending_list *endings)
{
    VECTOR_SORT(endings, compare_endings);
}
