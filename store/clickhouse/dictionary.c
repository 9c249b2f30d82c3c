#include "store/clickhouse/dictionary.h"

#include "store/content_hash.h"

#include <inttypes.h>

enum { HASHES_PER_REQUEST = 10000 };

uint32_t numbering_add(struct arena *arena, struct numbering *numbering, uint64_t hash)
{
    bool is_new;
    uint64_t *index = map_insert(arena, &numbering->indexes, hash, &is_new);
    if (is_new) {
        *index = numbering->hashes.count;
        VECTOR_PUSH(arena, &numbering->hashes, hash);
    }
    return (uint32_t)*index;
}

static void frame_write(const struct content_hashes *content, size_t index, struct buffer *out)
{
    const struct frame *frame = &content->stack_table->frames.items[index];
    const struct function *function = &content->stack_table->functions.items[frame->function];
    struct mapping mapping = {0};
    if (frame->mapping != NO_INDEX)
        content_mapping(content, frame, &mapping);
    row_binary_put_unsigned(out, content->frames[index]);
    row_binary_put_text(out, function->name);
    row_binary_put_text(out, function->file);
    row_binary_put_integer(out, function->start_line);
    row_binary_put_integer(out, frame->line);
    row_binary_put_byte(out, frame->is_inlined);
    row_binary_put_byte(out, frame->is_unnamed);
    row_binary_put_unsigned(out, frame->address);
    row_binary_put_byte(out, frame->mapping != NO_INDEX);
    row_binary_put_text(out, mapping.file);
    row_binary_put_text(out, mapping.build_id);
}

static void site_write(const struct content_hashes *content, const struct site *site, uint64_t hash,
                       struct buffer *out)
{
    row_binary_put_unsigned(out, hash);
    row_binary_put_length(out, site->depth);
    for (size_t i = 0; i < site->depth; i++)
        row_binary_put_unsigned(out, content->frames[site->frames[i]]);
    row_binary_put_integer(out, site->object_bytes);
    struct label_set labels = {0};
    if (site->label_set != NO_INDEX)
        labels = content->stack_table->label_sets.items[site->label_set];
    row_binary_put_length(out, labels.count);
    for (size_t i = 0; i < labels.count; i++)
        row_binary_put_text(out, labels.items[i].key);
    row_binary_put_length(out, labels.count);
    for (size_t i = 0; i < labels.count; i++)
        row_binary_put_byte(out, !labels.items[i].text);
    row_binary_put_length(out, labels.count);
    for (size_t i = 0; i < labels.count; i++)
        row_binary_put_text(out, labels.items[i].text ?: labels.items[i].unit);
    row_binary_put_length(out, labels.count);
    for (size_t i = 0; i < labels.count; i++)
        row_binary_put_integer(out, labels.items[i].number);
}

struct error *dictionary_write(const struct client *client, const struct stack_table *stack_table,
                               const uint64_t *site_hashes)
{
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer rows = {0};
    struct content_hashes content = content_hashes_of(&arena, stack_table);
    for (size_t i = 0; i < stack_table->frames.count; i++)
        frame_write(&content, i, &rows);
    TRY(client_insert(client, STATEMENT(FRAME_INSERT), &rows));
    for (size_t i = 0; i < stack_table->sites.count; i++)
        site_write(&content, &stack_table->sites.items[i], site_hashes[i], &rows);
    return client_insert(client, STATEMENT(SITE_INSERT), &rows);
}

struct reader {
    struct arena *arena; /* of the stack table */
    struct stack_table *stack_table;
    struct arena scratch;
    struct numbering frames, functions, mappings, label_sets;
};

static void reader_release(struct reader *reader)
{
    arena_release(&reader->scratch);
}

/* Reads the rest of a row, into the stack table's entry at `index`. */
typedef void row_reader(struct reader *reader, struct row_binary *reply, uint32_t index);

static uint32_t labels_read(struct reader *reader, struct row_binary *reply)
{
    size_t start = reply->position, count = row_binary_length(reply);
    struct label *labels = ARENA_ARRAY(reader->arena, struct label, count);
    for (size_t i = 0; i < count; i++)
        labels[i].key = row_binary_text(reply, reader->arena);
    row_binary_expect_length(reply, count);
    for (size_t i = 0; i < count; i++)
        labels[i] = (struct label){labels[i].key, row_binary_byte(reply) ? NULL : "", .unit = ""};
    row_binary_expect_length(reply, count);
    for (size_t i = 0; i < count; i++)
        *(labels[i].text ? &labels[i].text : &labels[i].unit) =
            row_binary_text(reply, reader->arena);
    row_binary_expect_length(reply, count);
    for (size_t i = 0; i < count; i++)
        labels[i].number = row_binary_integer(reply);
    if (!count)
        return NO_INDEX;
    uint32_t index =
        numbering_add(&reader->scratch, &reader->label_sets,
                      hash_bytes(reply->body.data + start, reply->position - start, 0));
    if (index == reader->stack_table->label_sets.count)
        VECTOR_PUSH(reader->arena, &reader->stack_table->label_sets,
                    (struct label_set){labels, count});
    return index;
}

static void site_read(struct reader *reader, struct row_binary *reply, uint32_t index)
{
    struct site *site = &reader->stack_table->sites.items[index];
    site->depth = (uint32_t)row_binary_length(reply);
    uint32_t *frames = ARENA_ARRAY(reader->arena, uint32_t, site->depth);
    for (size_t i = 0; i < site->depth; i++)
        frames[i] = numbering_add(&reader->scratch, &reader->frames, row_binary_unsigned(reply));
    site->frames = frames;
    site->object_bytes = row_binary_integer(reply);
    site->label_set = labels_read(reader, reply);
}

static uint32_t function_read(struct reader *reader, struct row_binary *reply)
{
    size_t start = reply->position;
    struct function function = {row_binary_text(reply, reader->arena)};
    function.file = row_binary_text(reply, reader->arena);
    function.start_line = row_binary_integer(reply);
    uint32_t index =
        numbering_add(&reader->scratch, &reader->functions,
                      hash_bytes(reply->body.data + start, reply->position - start, 0));
    if (index == reader->stack_table->functions.count)
        VECTOR_PUSH(reader->arena, &reader->stack_table->functions, function);
    return index;
}

/* Addresses are stored as offsets in the file, so every mapping begins at 0. */
static uint32_t mapping_read(struct reader *reader, struct row_binary *reply, uint64_t address)
{
    bool has_mapping = row_binary_byte(reply);
    const char *file = row_binary_text(reply, &reader->scratch);
    const char *build_id = row_binary_text(reply, &reader->scratch);
    if (!has_mapping)
        return NO_INDEX;
    uint32_t index =
        numbering_add(&reader->scratch, &reader->mappings, hash_text(build_id, hash_text(file, 0)));
    struct stack_table *stack_table = reader->stack_table;
    if (index == stack_table->mappings.count)
        VECTOR_PUSH(
            reader->arena, &stack_table->mappings,
            (struct mapping){arena_text(reader->arena, file), arena_text(reader->arena, build_id)});
    stack_table->mappings.items[index].limit =
        MAX(stack_table->mappings.items[index].limit, address + 1);
    return index;
}

static void frame_read(struct reader *reader, struct row_binary *reply, uint32_t index)
{
    struct frame *frame = &reader->stack_table->frames.items[index];
    frame->function = function_read(reader, reply);
    frame->line = row_binary_integer(reply);
    frame->is_inlined = row_binary_byte(reply);
    frame->is_unnamed = row_binary_byte(reply);
    frame->address = row_binary_unsigned(reply);
    frame->mapping = mapping_read(reader, reply, frame->address);
}

/* Reads the row of each hash. They come in the order of their hashes, and once. */
static struct error *rows_read(const struct client *client, struct reader *reader,
                               const char *statement, const struct numbering *wanted,
                               row_reader *read_row)
{
    SCOPED(buffer_release) struct buffer list = {0};
    SCOPED(row_binary_release) struct row_binary reply = {0};
    size_t found_count = 0;
    for (size_t i = 0; i < wanted->hashes.count;) {
        buffer_truncate(&list, 0);
        for (size_t end = MIN(i + HASHES_PER_REQUEST, wanted->hashes.count); i < end; i++)
            sql_add_item(&list, ",", "%" PRIu64, wanted->hashes.items[i]);
        TRY(client_select(client, statement, PARAMETERS(WITH_SQL("hashes", buffer_text(&list))),
                          &reply));
        for (; row_binary_has_row(&reply); found_count++) {
            const uint64_t *index = map_find(&wanted->indexes, row_binary_unsigned(&reply));
            if (index)
                read_row(reader, &reply, (uint32_t)*index);
            else
                reply.is_broken = true;
        }
        TRY(row_binary_finish(&reply));
    }
    if (found_count != wanted->hashes.count)
        return error_new(ERROR_IO, "some stacks are missing: a replica lags, or a shard lost data");
    return NULL;
}

struct error *dictionary_read(const struct client *client, struct arena *arena,
                              const struct numbering *sites, struct stack_table *out)
{
    SCOPED(reader_release) struct reader reader = {arena, out};
    out->sites.count = out->sites.capacity = sites->hashes.count;
    out->sites.items = ARENA_ARRAY(arena, struct site, out->sites.count);
    TRY(rows_read(client, &reader, STATEMENT(SITES_GET), sites, site_read));
    out->frames.count = out->frames.capacity = reader.frames.hashes.count;
    out->frames.items = ARENA_ARRAY(arena, struct frame, out->frames.count);
    return rows_read(client, &reader, STATEMENT(FRAMES_GET), &reader.frames, frame_read);
}
