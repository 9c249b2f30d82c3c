/* jemalloc's heap dump. Each stack has a total, t*, and the same again by thread:
 *
 *     heap_v2/524288
 *       t*: 20: 194946 [0: 0]
 *     @ 0x7fda468a2630 0x562b4fd541f9
 *       t*: 8: 32768 [0: 0]
 *       t0: 8: 32768 [0: 0] */
#include "profile/formats.h"

#include "base/text.h"
#include "profile/address_space.h"
#include "profile/heap_sample.h"

static bool header_take(struct lines *lines, int64_t *period_bytes)
{
    struct bytes line;
    return lines_take(lines, &line) && scan_text(&line, "heap_v2/") &&
           bytes_to_integer(line, period_bytes);
}

static bool jemalloc_matches(struct lines lines)
{
    int64_t period_bytes = 0;
    return header_take(&lines, &period_bytes);
}

static struct error *total_take(struct lines *lines, struct heap_sample *out)
{
    struct bytes line;
    if (lines_take_content(lines, &line) && scan_text(&line, "t*:") && heap_sample_take(&line, out))
        return NULL;
    return error_new(ERROR_BAD_INPUT, "expected a total such as \"t*: 8: 32768 [0: 0]\"");
}

/* Every stack starts in jemalloc, whose inner functions have no symbols to be dropped by. */
static void stack_drop_allocator(struct builder *builder)
{
    uint32_t *frames = builder->stack.items;
    size_t skipped = 0;
    while (skipped + 1 < builder->stack.count &&
           text_starts_with(builder_frame_name(builder, frames[skipped]), "[libjemalloc"))
        skipped++;
    builder->stack.count -= skipped;
    memmove(frames, frames + skipped, builder->stack.count * sizeof *frames);
}

/* A dump ends with a memory map, except on systems that have none. Up to version 5.2 the records
 * add up to the total as they stand, and from 5.3 they roughly do once all are scaled. */
static struct error *check_whole(struct builder *builder, struct heap_amount total,
                                 double listed_bytes, double scaled_bytes)
{
    double total_bytes = (double)total.bytes;
    double scale = heap_scale(total, builder->profile.sample_types.period);
    if (listed_bytes == total_bytes)
        return NULL;
    if (listed_bytes < LEAST_LISTED_SHARE * total_bytes ||
        scaled_bytes < LEAST_LISTED_SHARE * total_bytes * scale)
        return truncated_profile_error("its records hold less than its header says");
    builder_warn(builder, "it does not end with a memory map, so it may have been cut short");
    return NULL;
}

static struct error *jemalloc_read(struct builder *builder, struct lines *lines)
{
    struct address_space space = {.builder = builder};
    struct heap_sample sample = {0};
    int64_t period_bytes = 0;
    header_take(lines, &period_bytes);
    TRY(address_space_take_map(&space, lines));
    TRY(total_take(lines, &sample));
    TRY(heap_declare(builder, sample.allocated.objects ? HEAP_COLUMNS_ALL : HEAP_COLUMNS_IN_USE,
                     period_bytes));
    const struct heap_amount total = sample.in_use;
    double listed_bytes = 0, scaled_bytes = 0;
    for (struct bytes line; lines_take_content(lines, &line);) {
        if (bytes_start_with(line, "t"))
            continue;
        if (!scan_text(&line, "@"))
            return error_new(ERROR_BAD_INPUT, "expected a stack such as \"@ 0x7fda468a2630\"");
        TRY(address_space_push_list(&space, line, ADDRESS_OF_RETURN));
        stack_drop_allocator(builder);
        TRY(total_take(lines, &sample));
        TRY(heap_add(builder, sample));
        listed_bytes += (double)sample.in_use.bytes;
        scaled_bytes += (double)sample.in_use.bytes * heap_scale(sample.in_use, period_bytes);
    }
    return space.has_map ? NULL : check_whole(builder, total, listed_bytes, scaled_bytes);
}

const struct text_format jemalloc_format = {jemalloc_matches, jemalloc_read};
