/* The binary CPU profile of gperftools, early Go and Java. It is machine words: the header
 * "0 3 IS_JAVA PERIOD_US 0", records "COUNT DEPTH ADDRESS...", and the trailer "0 1 0". Text
 * follows: a memory map, or Java's symbols. */
#include "profile/formats.h"

#include "profile/java_symbols.h"

enum {
    HEADER_WORD_COUNT = 5,
    MICROSECOND_NS = 1000,
    MAX_HANDLER_DEPTH = 2,
    HANDLER_EXCEPTION_SHARE = 32, /* one stack in this many may lack the handler's frame */
};

static const char profiler_frames[] =
    "ProfileData::Add|(ProfileData|CpuProfiler)::prof_handler|__pthread_sighandler|__restore";

struct words {
    struct bytes rest;
    size_t word_bytes;
    bool is_big_endian;
};

struct header {
    struct words records;
    int64_t period_ns;
    bool is_java;
};

static size_t words_left(const struct words *words)
{
    return words->rest.size / words->word_bytes;
}

/* There must be one left. */
static uint64_t word_take(struct words *words)
{
    uint64_t word = 0;
    for (size_t i = 0; i < words->word_bytes; i++)
        word = word << 8 | words->rest.data[words->is_big_endian ? i : words->word_bytes - 1 - i];
    words->rest = bytes_from(words->rest, words->word_bytes);
    return word;
}

static bool header_parse(struct bytes input, struct header *out)
{
    const struct words choices[] = {
        {input, 8, false}, {input, 4, false}, {input, 8, true}, {input, 4, true}};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        struct words words = choices[i];
        uint64_t header[HEADER_WORD_COUNT];
        if (words_left(&words) < COUNT_OF(header))
            continue;
        for (size_t j = 0; j < COUNT_OF(header); j++)
            header[j] = word_take(&words);
        if (header[0] || header[1] != 3 || header[2] > 1 || !header[3] || header[3] > UINT32_MAX ||
            header[4])
            continue;
        *out = (struct header){words, (int64_t)header[3] * MICROSECOND_NS, header[2] == 1};
        return true;
    }
    return false;
}

static bool cpu_binary_matches(struct bytes input)
{
    struct header header;
    return header_parse(input, &header);
}

/* Separates the records from the text. A record may have the count 0 too, but has an address. */
static struct error *records_delimit(struct words *records, struct bytes *text)
{
    for (struct words words = *records; words_left(&words) > 2;) {
        size_t left_bytes = words.rest.size;
        uint64_t count = word_take(&words), depth = word_take(&words);
        if (depth > words_left(&words))
            break;
        struct words addresses = words;
        words.rest = bytes_from(words.rest, depth * words.word_bytes);
        if (!count && depth == 1 && !word_take(&addresses)) {
            records->rest.size -= left_bytes;
            *text = words.rest;
            bool has_header = memmem(text->data, text->size, "\0\3\0", 3) != NULL;
            return has_header ? joined_profiles_error() : NULL;
        }
    }
    return truncated_profile_error("it lacks its end, as when the process is killed");
}

static struct error *record_read(struct address_space *space, struct header *header)
{
    uint64_t count = word_take(&header->records), depth = word_take(&header->records);
    int64_t values[] = {(int64_t)MIN(count, INT64_MAX), 0};
    TRY(value_multiply(values[0], header->period_ns, &values[1]));
    for (uint64_t i = 0; i < depth; i++) {
        enum address_meaning meaning = i && !header->is_java ? ADDRESS_OF_RETURN : ADDRESS_EXACT;
        TRY(address_space_push(space, word_take(&header->records) - meaning));
    }
    return builder_add_site(space->builder, values, NO_INDEX, 0);
}

static void site_drop_second_frame(struct site *site)
{
    uint32_t *frames = (uint32_t *)site->frames; /* the builder made them for this site alone */
    frames[1] = frames[0];
    site->frames++;
    site->depth--;
}

/* A frame that is second in nearly every stack is the profiler's signal handler. */
static void drop_signal_handler(struct builder *builder)
{
    const struct stack_table *stack_table = &builder->profile.stack_table;
    struct site *sites = stack_table->sites.items;
    size_t count = stack_table->sites.count;
    uint32_t *uses = ARENA_ARRAY(&builder->scratch, uint32_t, stack_table->frames.count);
    for (size_t i = 0; i < count; i++)
        if (sites[i].depth > 1)
            uses[sites[i].frames[1]]++;
    for (size_t i = 0; i < count; i++)
        if (sites[i].depth > 1 &&
            uses[sites[i].frames[1]] >= count - count / HANDLER_EXCEPTION_SHARE)
            site_drop_second_frame(&sites[i]);
}

/* The leaf comes from the signal's context, and the unwinder may report it again. */
static void drop_repeated_leaves(struct stack_table *stack_table)
{
    const struct frame *frames = stack_table->frames.items;
    for (size_t i = 0; i < stack_table->sites.count; i++) {
        struct site *site = &stack_table->sites.items[i];
        if (site->depth > 1 &&
            frames[site->frames[0]].address == frames[site->frames[1]].address + ADDRESS_OF_RETURN)
            site_drop_second_frame(site);
    }
}

static struct error *cpu_binary_read(struct builder *builder, struct bytes input)
{
    struct address_space space = {.builder = builder};
    struct header header = {.records.word_bytes = 1};
    struct lines text = {0};
    header_parse(input, &header);
    TRY(builder_add_metric(builder, "samples", "count"));
    TRY(builder_add_metric(builder, "cpu", "nanoseconds"));
    builder_set_sampling(builder, "cpu", "nanoseconds", header.period_ns);
    builder->drop_frames = profiler_frames;
    TRY(records_delimit(&header.records, &text.rest));
    TRY(format_check_no_second_profile(text, NULL));
    TRY(header.is_java ? java_symbols_take(&space, &text)
                       : address_space_read_map(&space, text.rest));
    while (header.records.rest.size)
        TRY(record_read(&space, &header));
    if (header.is_java)
        return java_symbols_check(builder);
    for (int i = 0; i < MAX_HANDLER_DEPTH; i++)
        drop_signal_handler(builder);
    drop_repeated_leaves(&builder->profile.stack_table);
    return NULL;
}

const struct binary_format cpu_binary_format = {cpu_binary_matches, cpu_binary_read};
