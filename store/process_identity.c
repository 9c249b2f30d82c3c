#include "store/process_identity.h"

#include "base/text.h"
#include "base/units.h"
#include "profile/sample_types.h"
#include "store/content_hash.h"

/* A start time is worked out from the boot time, which the kernel rounds anew at every reading. */
#define START_JITTER_NS (2 * SECOND_NS)

static bool numbers_differ(int64_t a, int64_t b)
{
    return a && b && a != b;
}

static bool texts_differ(const char *a, const char *b)
{
    return a && b && !text_equal(a, b);
}

const char *identity_conflict(const struct process_identity *earlier,
                              const struct process_identity *later)
{
    if (numbers_differ(earlier->executable, later->executable))
        return "the binary changed";
    /* A weaker source stands in whenever a stronger one fails to answer. */
    if (earlier->found_source == later->found_source &&
        texts_differ(earlier->found_release, later->found_release))
        return "the release changed";
    if (numbers_differ(earlier->started_unix_ns, later->started_unix_ns) &&
        llabs(earlier->started_unix_ns - later->started_unix_ns) > START_JITTER_NS)
        return "the start time changed";
    if (numbers_differ(earlier->load_address, later->load_address))
        return "the binary moved";
    return NULL;
}

void identity_merge(struct process_identity *identity, const struct process_identity *other)
{
    if (!identity->executable)
        identity->executable = other->executable;
    if (!identity->load_address)
        identity->load_address = other->load_address;
    if (other->started_unix_ns &&
        (!identity->started_unix_ns || other->started_unix_ns < identity->started_unix_ns))
        identity->started_unix_ns = other->started_unix_ns;
    if (other->request_counter)
        identity->request_counter = other->request_counter;
    if (other->found_release &&
        (!identity->found_release || other->found_source < identity->found_source)) {
        identity->found_release = other->found_release;
        identity->found_source = other->found_source;
    }
}

uint64_t identity_hash(const struct process_identity *identity)
{
    uint64_t hash = hash_join((uint64_t)identity->executable, (uint64_t)identity->load_address);
    hash = hash_join(hash_join(hash, (uint64_t)identity->started_unix_ns), identity->found_source);
    hash = hash_text(identity->found_release ? identity->found_release : "", hash);
    return identity->request_counter ? hash_text(identity->request_counter, hash) : hash;
}

/* An interval in which nothing was allocated still counts towards a rate. */
static bool sample_types_can_repeat(const struct sample_types *sample_types)
{
    return text_equal(sample_types->kind, "heap") &&
           !sample_types_has_temporality(sample_types, TEMPORALITY_DELTA);
}

bool counter_change_can_tell(const struct sample_types *sample_types)
{
    return sample_types_can_repeat(sample_types) ||
           sample_types_has_temporality(sample_types, TEMPORALITY_COUNTER);
}

enum counter_change counter_change_of(const struct sample_types *sample_types,
                                      const struct rows *difference)
{
    bool repeats = sample_types_can_repeat(sample_types);
    for (size_t column = 0; column < sample_types->metric_count; column++) {
        repeats = repeats && rows_total(difference, column) == 0;
        if (sample_types->metrics[column].temporality != TEMPORALITY_COUNTER)
            continue;
        for (size_t i = 0; i < difference->count; i++)
            if (rows_at(difference, i)[1 + column] < 0)
                return COUNTERS_FALL;
    }
    return repeats ? COUNTERS_REPEAT : COUNTERS_ADVANCE;
}

int64_t heap_carried_bytes(const struct sample_types *sample_types, const struct rows *values)
{
    uint32_t in_use = sample_types_find_metric(sample_types, "inuse_space"),
             allocated = sample_types_find_metric(sample_types, "alloc_space");
    if (in_use == NO_INDEX || allocated == NO_INDEX ||
        sample_types->metrics[allocated].temporality != TEMPORALITY_DELTA)
        return -1;
    int64_t carried = 0;
    for (size_t i = 0; i < values->count; i++) {
        int64_t held = rows_at(values, i)[1 + in_use], fresh = rows_at(values, i)[1 + allocated];
        /* The two are scaled apart, so they can differ by rounding. */
        if (fresh >= 0 && held - held / 100 > fresh)
            carried += MIN(held - fresh, SURELY_CARRIED_BYTES);
    }
    return carried;
}
