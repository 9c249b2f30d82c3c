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
    for (struct bytes line; lines_take_content(lines, &line);) {
        if (bytes_start_with(line, "t"))
            continue;
        if (!scan_text(&line, "@"))
            return error_new(ERROR_BAD_INPUT, "expected a stack such as \"@ 0x7fda468a2630\"");
        TRY(address_space_push_list(&space, line, ADDRESS_OF_RETURN));
        stack_drop_allocator(builder);
        TRY(total_take(lines, &sample));
        TRY(heap_add(builder, sample));
    }
    return NULL;
}

const struct text_format jemalloc_format = {jemalloc_matches, jemalloc_read};
