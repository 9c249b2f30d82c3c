#include "store/process_identity.h"

#include "base/text.h"
#include "base/units.h"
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

const char *traits_conflict(const struct traits *earlier, const struct traits *later)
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

void traits_merge(struct traits *traits, const struct traits *other)
{
    if (!traits->executable)
        traits->executable = other->executable;
    if (!traits->load_address)
        traits->load_address = other->load_address;
    if (other->started_unix_ns &&
        (!traits->started_unix_ns || other->started_unix_ns < traits->started_unix_ns))
        traits->started_unix_ns = other->started_unix_ns;
    if (other->found_release &&
        (!traits->found_release || other->found_source < traits->found_source)) {
        traits->found_release = other->found_release;
        traits->found_source = other->found_source;
    }
}

uint64_t traits_hash(const struct traits *traits)
{
    uint64_t hash = hash_join((uint64_t)traits->executable, (uint64_t)traits->load_address);
    hash = hash_join(hash_join(hash, (uint64_t)traits->started_unix_ns), traits->found_source);
    return hash_text(traits->found_release ? traits->found_release : "", hash);
}

/* An interval in which nothing was allocated still counts towards a rate. */
static bool layout_can_repeat(const struct layout *layout)
{
    return text_equal(layout->kind, "heap") && !layout_has_temporality(layout, TEMPORALITY_DELTA);
}

bool step_can_tell(const struct layout *layout)
{
    return layout_can_repeat(layout) || layout_has_temporality(layout, TEMPORALITY_COUNTER);
}

enum step step_of(const struct layout *layout, const struct rows *difference)
{
    bool repeats = layout_can_repeat(layout);
    for (size_t column = 0; column < layout->metric_count; column++) {
        repeats = repeats && rows_total(difference, column) == 0;
        if (layout->metrics[column].temporality != TEMPORALITY_COUNTER)
            continue;
        for (size_t i = 0; i < difference->count; i++)
            if (rows_at(difference, i)[1 + column] < 0)
                return STEP_FALLS;
    }
    return repeats ? STEP_REPEATS : STEP_MOVES_ON;
}
