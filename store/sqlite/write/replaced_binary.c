#include "store/sqlite/write/replaced_binary.h"

#include "base/text.h"
#include "base/units.h"
#include "store/sqlite/delta_chain.h"

/* A heap is sampled at random, so a new process would fall short at one of so many sites. */
enum { CONVINCING_SITE_COUNT = 8 };

/* The kinds of one round have about the same time. */
static const int64_t round_slack_ns = SECOND_NS;

/* For a heap whose counters have not fallen. */
static struct error *heap_continues(struct put *put, bool *out)
{
    *out = false;
    if (!put->before.id || put->before.time_unix_ns < put->process.first_unix_ns)
        return NULL;
    struct rows earlier;
    TRY(delta_chain_values(put->db, &put->arena, put->sample_types, &put->before, &earlier));
    *out = (put->identity.started_unix_ns && put->process.identity.started_unix_ns) ||
           (put->before.progress && earlier.count >= CONVINCING_SITE_COUNT);
    return NULL;
}

/* Other kinds cannot tell, so they leave it to the heap, as long as that is being scraped. */
static struct error *heap_is_scraped(struct put *put, bool *out)
{
    int64_t heap_unix_ns;
    TRY(DB_VALUE(put->db, PROCESS_LAST_HEAP, &heap_unix_ns,
                 BIND_INTEGER("process", put->process.id)));
    int64_t round_unix_ns = put->before.id ? put->before.time_unix_ns : put->process.last_unix_ns;
    *out = heap_unix_ns && heap_unix_ns >= round_unix_ns - round_slack_ns;
    return NULL;
}

static struct error *process_has_build_id(struct put *put, bool *out)
{
    SCOPED(query_close)
    struct query query =
        DB_QUERY(put->db, EXECUTABLE_OF, BIND_INTEGER("traits", put->process.identity_id));
    *out = query_next(&query) && *query_text(&query, "build_id");
    return query_finish(&query);
}

struct error *put_ignore_replaced_binary(struct put *put, const char *build_id)
{
    const struct process_identity *running = &put->process.identity;
    struct process_identity rest = put->identity;
    rest.executable = 0;
    if (put->snapshot.transport != TRANSPORT_SCRAPE ||
        !identity_conflict(running, &put->identity) || identity_conflict(running, &rest) ||
        put->snapshot.counter_change == COUNTERS_FALL ||
        put->snapshot.time_unix_ns < put->process.first_unix_ns)
        return NULL;
    /* Two fingerprints differ in the code that runs. */
    bool is_from_file = *build_id;
    if (!is_from_file)
        TRY(process_has_build_id(put, &is_from_file));
    if (!is_from_file)
        return NULL;
    bool is_heap = text_equal(put->sample_types->kind, "heap"), is_ignored = false;
    if (!is_heap)
        TRY(heap_is_scraped(put, &is_ignored));
    else if (sample_types_has_temporality(put->sample_types, TEMPORALITY_COUNTER))
        TRY(heap_continues(put, &is_ignored));
    if (is_ignored)
        put->identity.executable = is_heap ? running->executable : 0;
    return NULL;
}
