/* Any input is refused, or gives a profile that keeps the promises of profile.h and survives being
 * written and read again. */
#include "profile/parse.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static const struct parse_options small_limits = {.max_inflated_bytes = MIB,
                                                  .max_memory_bytes = 4 * MIB};

static void check_site(const struct catalog *catalog, const struct site *site)
{
    REQUIRE(site->label_set == NO_INDEX || site->label_set < catalog->label_sets.count);
    for (size_t i = 0; i < site->depth; i++) {
        REQUIRE(site->frames[i] < catalog->frames.count);
        const struct frame *frame = &catalog->frames.items[site->frames[i]];
        REQUIRE(frame->function < catalog->functions.count);
        REQUIRE(frame->mapping == NO_INDEX || frame->mapping < catalog->mappings.count);
        REQUIRE(*catalog->functions.items[frame->function].name);
    }
}

static void check_copy(const struct profile *profile, const struct profile *copy)
{
    size_t site_count = profile->catalog.sites.count, metric_count = profile->layout.metric_count;
    REQUIRE(copy->catalog.sites.count == site_count && copy->layout.metric_count == metric_count);
    REQUIRE(memcmp(copy->values, profile->values, site_count * metric_count * sizeof(int64_t)) ==
            0);
    for (size_t i = 0; i < site_count; i++)
        REQUIRE(copy->catalog.sites.items[i].depth == profile->catalog.sites.items[i].depth);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer written = {0};
    struct profile *profile = NULL, *copy = NULL;
    if (!succeeds(profile_parse(&arena, (struct bytes){data, size}, &small_limits, &profile)))
        return 0;
    REQUIRE(profile->layout.default_metric < profile->layout.metric_count);
    REQUIRE(*profile->layout.kind);
    for (size_t i = 0; i < profile->catalog.sites.count; i++)
        check_site(&profile->catalog, &profile->catalog.sites.items[i]);
    REQUIRE(succeeds(profile_write(profile, &written)));
    REQUIRE(succeeds(profile_parse(&arena, buffer_bytes(&written), NULL, &copy)));
    check_copy(profile, copy);
    return 0;
}
