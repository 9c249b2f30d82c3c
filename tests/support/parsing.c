#include "tests/support/parsing.h"

#include "base/file.h"
#include "base/hash.h"
#include "profile/gzip.h"

#include <inttypes.h>

enum { LARGEST_SEED_BYTES = 8192 };

struct error *try_parse(struct fixture *fixture, struct bytes input,
                        const struct parse_options *options, struct profile **out)
{
    const char *seeds = getenv("FUZZ_SEEDS");
    if (seeds && input.size <= LARGEST_SEED_BYTES)
        assert_ok(file_write(arena_printf(&fixture->arena, "%s/%016" PRIx64, seeds,
                                          hash_bytes(input.data, input.size, 0)),
                             input));
    struct profile *ignored = NULL;
    return profile_parse(&fixture->arena, input, options, out ? out : &ignored);
}

struct profile *parse_bytes(struct fixture *fixture, struct bytes input)
{
    struct profile *profile = NULL;
    assert_ok(try_parse(fixture, input, NULL, &profile));
    return profile;
}

struct profile *parse_text(struct fixture *fixture, const char *text)
{
    return parse_bytes(fixture, bytes_of(text));
}

/* Moves the buffer's content into the fixture. */
static struct bytes keep(struct fixture *fixture, struct buffer *buffer)
{
    const char *copy = arena_text_part(&fixture->arena, buffer->data, buffer->size);
    struct bytes kept = {(const uint8_t *)copy, buffer->size};
    buffer_release(buffer);
    return kept;
}

static void describe_stack(const struct stack_table *stack_table, const struct site *site,
                           struct buffer *out)
{
    for (size_t i = site->depth; i-- > 0;) {
        const struct frame *frame = &stack_table->frames.items[site->frames[i]];
        buffer_printf(out, "%s%s", frame->is_inlined ? "+" : "",
                      stack_table->functions.items[frame->function].name);
        if (frame->is_unnamed)
            buffer_printf(out, "@%" PRIx64, frame->address);
        if (frame->line)
            buffer_printf(out, ":%" PRId64, frame->line);
        buffer_add_text(out, i ? ";" : "");
    }
}

static void describe_labels(struct label_set labels, struct buffer *out)
{
    for (const struct label *label = labels.items; label < labels.items + labels.count; label++) {
        if (label->text)
            buffer_printf(out, " %s=%s", label->key, label->text);
        else
            buffer_printf(out, " %s=%" PRId64 "%s", label->key, label->number, label->unit);
    }
}

const char *describe_sites(struct fixture *fixture, const struct profile *profile)
{
    const struct stack_table *stack_table = &profile->stack_table;
    const int64_t *value = profile->values;
    struct buffer text = {0};
    for (size_t i = 0; i < stack_table->sites.count; i++) {
        const struct site *site = &stack_table->sites.items[i];
        describe_stack(stack_table, site, &text);
        for (size_t j = 0; j < profile->sample_types.metric_count; j++)
            buffer_printf(&text, " %" PRId64, *value++);
        if (site->label_set != NO_INDEX)
            describe_labels(stack_table->label_sets.items[site->label_set], &text);
        if (site->object_bytes)
            buffer_printf(&text, " size=%" PRId64, site->object_bytes);
        buffer_add_char(&text, '\n');
    }
    return (const char *)keep(fixture, &text).data;
}

const char *describe_sample_types(struct fixture *fixture, const struct profile *profile)
{
    static const char *const temporalities[] = {"level", "counter", "delta"};
    const struct sample_types *sample_types = &profile->sample_types;
    struct buffer text = {0};
    buffer_printf(&text, "%s:", sample_types->kind);
    for (size_t i = 0; i < sample_types->metric_count; i++)
        buffer_printf(&text, " %s%s/%s/%s", i == sample_types->default_metric ? "*" : "",
                      sample_types->metrics[i].name, sample_types->metrics[i].unit,
                      temporalities[sample_types->metrics[i].temporality]);
    return (const char *)keep(fixture, &text).data;
}

static void add_varint(struct buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer_add_char(out, (char)(value | 0x80));
    buffer_add_char(out, (char)value);
}

static uint64_t take_number(const char **cursor)
{
    char *end = NULL;
    uint64_t number = strtoull(*cursor, &end, 0);
    assert_ptr_not_equal(end, *cursor);
    *cursor = end + strspn(end, " ");
    return number;
}

static void encode_fields(const char **cursor, struct buffer *out)
{
    while (*(*cursor += strspn(*cursor, " ")) && **cursor != '}') {
        uint64_t number = take_number(cursor);
        char opening = *(*cursor)++;
        if (opening == ':' && **cursor != '\'') {
            add_varint(out, number << 3);
            add_varint(out, take_number(cursor));
            continue;
        }
        struct buffer content = {0};
        if (opening == '{')
            encode_fields(cursor, &content);
        while (opening == '[' && **cursor != ']')
            add_varint(&content, take_number(cursor));
        while (opening == ':' && *++*cursor != '\'')
            buffer_add_char(&content, **cursor);
        ++*cursor;
        add_varint(out, number << 3 | 2);
        add_varint(out, content.size);
        buffer_add(out, buffer_text(&content), content.size);
        buffer_release(&content);
    }
}

struct bytes protobuf(struct fixture *fixture, const char *fields)
{
    struct buffer encoded = {0};
    encode_fields(&fields, &encoded);
    return keep(fixture, &encoded);
}

struct bytes gzipped(struct fixture *fixture, struct bytes content)
{
    struct buffer compressed = {0};
    gzip_deflate(content, &compressed);
    return keep(fixture, &compressed);
}

struct bytes joined(struct fixture *fixture, struct bytes first, struct bytes second)
{
    struct buffer both = {0};
    buffer_add(&both, first.data, first.size);
    buffer_add(&both, second.data, second.size);
    return keep(fixture, &both);
}

const char *repeated(struct fixture *fixture, const char *text, size_t count)
{
    struct buffer all = {0};
    for (size_t i = 0; i < count; i++)
        buffer_add_text(&all, text);
    return (const char *)keep(fixture, &all).data;
}

struct bytes widened(struct fixture *fixture, struct bytes content)
{
    struct buffer wide = {0};
    buffer_add_text(&wide, "\xff\xfe");
    for (size_t i = 0; i < content.size; i++)
        buffer_add(&wide, (const uint8_t[]){content.data[i], 0}, 2);
    return keep(fixture, &wide);
}
