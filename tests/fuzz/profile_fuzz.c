/* Any input is refused, or gives a profile that keeps the promises of profile.h and survives being
 * written and read again. */
#include "profile/parse.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static const struct parse_options small_limits = {.max_inflated_bytes = MIB,
                                                  .max_memory_bytes = 4 * MIB};

static void check_site(const struct stack_table *stack_table, const struct site *site)
{
    REQUIRE(site->label_set == NO_INDEX || site->label_set < stack_table->label_sets.count);
    for (size_t i = 0; i < site->depth; i++) {
        REQUIRE(site->frames[i] < stack_table->frames.count);
        const struct frame *frame = &stack_table->frames.items[site->frames[i]];
        REQUIRE(frame->function < stack_table->functions.count);
        REQUIRE(frame->mapping == NO_INDEX || frame->mapping < stack_table->mappings.count);
        REQUIRE(*stack_table->functions.items[frame->function].name);
    }
}

static void check_copy(const struct profile *profile, const struct profile *copy)
{
    size_t site_count = profile->stack_table.sites.count,
           metric_count = profile->sample_types.metric_count;
    REQUIRE(copy->stack_table.sites.count == site_count &&
            copy->sample_types.metric_count == metric_count);
    REQUIRE(memcmp(copy->values, profile->values, site_count * metric_count * sizeof(int64_t)) ==
            0);
    for (size_t i = 0; i < site_count; i++)
        REQUIRE(copy->stack_table.sites.items[i].depth ==
                profile->stack_table.sites.items[i].depth);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer written = {0};
    struct profile *profile = NULL, *copy = NULL;
    if (!succeeds(profile_parse(&arena, (struct bytes){data, size}, &small_limits, &profile)))
        return 0;
    REQUIRE(profile->sample_types.default_metric < profile->sample_types.metric_count);
    REQUIRE(*profile->sample_types.kind);
    for (size_t i = 0; i < profile->stack_table.sites.count; i++)
        check_site(&profile->stack_table, &profile->stack_table.sites.items[i]);
    REQUIRE(succeeds(profile_write(profile, &written)));
    REQUIRE(succeeds(profile_parse(&arena, buffer_bytes(&written), NULL, &copy)));
    check_copy(profile, copy);
    return 0;
}
