/* The text heap profile of Go (heap?debug=1) and of gperftools:
 *
 *     heap profile: 43: 14229232 [108: 14310480] @ heap/1048576
 *     2: 8192 [5: 20480] @ 0x48580c 0x6c878b */
#include "profile/formats.h"

#include "profile/heap_sample.h"
#include "profile/text_record.h"

struct header {
    struct heap_sample total;
    struct bytes tag; /* such as "heap/1048576" */
};

static bool header_take(struct lines *lines, struct header *out)
{
    struct bytes line, banner;
    if (!lines_take(lines, &line) || !bytes_split(line, "heap profile:", &banner, &line) ||
        !heap_sample_take(&line, &out->total) || !scan_text(&line, "@"))
        return false;
    out->tag = scan_word(&line);
    return true;
}

static bool heap_text_matches(struct lines lines)
{
    struct header header;
    return header_take(&lines, &header);
}

static struct error *declare(struct builder *builder, const struct header *header)
{
    struct bytes name = header->tag, number;
    int64_t period = 0;
    if (bytes_split(name, "/", &name, &number) && !bytes_to_integer(number, &period))
        return error_new(ERROR_BAD_INPUT, "the sampling period is not a number");
    /* These two always count allocations. The columns must not depend on whether anything has been
     * freed yet, or an early dump could not be compared with a later one. */
    if (bytes_equal(name, "heap"))
        return heap_declare(builder, HEAP_COLUMNS_ALL, period / 2);
    if (bytes_equal(name, "heapprofile"))
        return heap_declare(builder, HEAP_COLUMNS_ALL, 1);
    if (bytes_start_with(name, "growth") || bytes_start_with(name, "fragmentation"))
        return heap_declare(builder, HEAP_COLUMNS_PLAIN, 1);
    if (!bytes_equal(name, "heap_v2") && !bytes_equal(name, "heapz_v2"))
        return error_new(ERROR_BAD_INPUT, "the header names an unknown kind of heap sampling");
    struct heap_amount all = header->total.allocated, live = header->total.in_use;
    bool has_allocated =
        (all.objects && all.objects != live.objects) || (all.bytes && all.bytes != live.bytes);
    return heap_declare(builder, has_allocated ? HEAP_COLUMNS_ALL : HEAP_COLUMNS_PLAIN, period);
}

static struct error *heap_text_read(struct builder *builder, struct lines *lines)
{
    struct header header = {0};
    struct address_space space = {.builder = builder};
    header_take(lines, &header);
    TRY(declare(builder, &header));
    TRY(address_space_take_map(&space, lines));
    bool has_trailer =
        bytes_split(lines->rest, "# runtime.MemStats", &lines->rest, &(struct bytes){0});
    bool is_from_go = false;
    double in_use_bytes = 0, allocated_bytes = 0;
    for (struct bytes line; lines_take_content(lines, &line) && !bytes_start_with(line, "---");) {
        struct heap_sample sample;
        struct text_record record;
        if (!heap_sample_take(&line, &sample) || !scan_text(&line, "@"))
            return error_new(ERROR_BAD_INPUT,
                             "expected a heap record such as \"2: 8192 [5: 20480] @ 0x48580c\"");
        TRY(text_record_read(&space, lines, line, &record));
        TRY(heap_add(builder, sample));
        is_from_go |= record.is_named;
        in_use_bytes += (double)sample.in_use.bytes;
        allocated_bytes += (double)sample.allocated.bytes;
    }
    if (is_from_go)
        builder->drop_frames = NULL; /* Go has hidden its allocator already */
    /* Go lists what is all freed last, so a cut may take only allocations. */
    bool is_short = in_use_bytes < (double)header.total.in_use.bytes ||
                    (is_from_go && allocated_bytes < (double)header.total.allocated.bytes);
    if (is_short && !has_trailer && !space.has_map)
        return truncated_profile_error("its records hold less than its header says");
    if (in_use_bytes < LEAST_LISTED_SHARE * (double)header.total.in_use.bytes)
        builder_warn(builder, "its records hold less than its header says; some may be lost");
    return NULL;
}

const struct text_format heap_text_format = {heap_text_matches, heap_text_read};
