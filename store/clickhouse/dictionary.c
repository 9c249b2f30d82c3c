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

static void frame_write(const struct content *content, size_t index, struct buffer *out)
{
    const struct frame *frame = &content->catalog->frames.items[index];
    const struct function *function = &content->catalog->functions.items[frame->function];
    struct mapping mapping = {0};
    if (frame->mapping != NO_INDEX)
        content_mapping(content, frame, &mapping);
    wire_put_unsigned(out, content->frames[index]);
    wire_put_text(out, function->name);
    wire_put_text(out, function->file);
    wire_put_integer(out, function->start_line);
    wire_put_integer(out, frame->line);
    wire_put_byte(out, frame->is_inlined);
    wire_put_byte(out, frame->is_unnamed);
    wire_put_unsigned(out, frame->address);
    wire_put_byte(out, frame->mapping != NO_INDEX);
    wire_put_text(out, mapping.file);
    wire_put_text(out, mapping.build_id);
}

static void site_write(const struct content *content, const struct site *site, uint64_t hash,
                       struct buffer *out)
{
    wire_put_unsigned(out, hash);
    wire_put_length(out, site->depth);
    for (size_t i = 0; i < site->depth; i++)
        wire_put_unsigned(out, content->frames[site->frames[i]]);
    wire_put_integer(out, site->object_bytes);
    struct label_set labels = {0};
    if (site->label_set != NO_INDEX)
        labels = content->catalog->label_sets.items[site->label_set];
    wire_put_length(out, labels.count);
    for (size_t i = 0; i < labels.count; i++)
        wire_put_text(out, labels.items[i].key);
    wire_put_length(out, labels.count);
    for (size_t i = 0; i < labels.count; i++)
        wire_put_byte(out, !labels.items[i].text);
    wire_put_length(out, labels.count);
    for (size_t i = 0; i < labels.count; i++)
        wire_put_text(out, labels.items[i].text ?: labels.items[i].unit);
    wire_put_length(out, labels.count);
    for (size_t i = 0; i < labels.count; i++)
        wire_put_integer(out, labels.items[i].number);
}

struct error *dictionary_write(const struct client *client, const struct catalog *catalog,
                               const uint64_t *site_hashes)
{
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer rows = {0};
    struct content content = content_of(&arena, catalog);
    for (size_t i = 0; i < catalog->frames.count; i++)
        frame_write(&content, i, &rows);
    TRY(client_insert(client, STATEMENT(FRAME_INSERT), &rows));
    for (size_t i = 0; i < catalog->sites.count; i++)
        site_write(&content, &catalog->sites.items[i], site_hashes[i], &rows);
    return client_insert(client, STATEMENT(SITE_INSERT), &rows);
}

struct reader {
    struct arena *arena; /* of the catalog */
    struct catalog *catalog;
    struct arena scratch;
    struct numbering frames, functions, mappings, label_sets;
};

static void reader_release(struct reader *reader)
{
    arena_release(&reader->scratch);
}

/* Reads the rest of a row, into the catalog's entry at `index`. */
typedef void row_reader(struct reader *reader, struct wire *wire, uint32_t index);

static uint32_t labels_read(struct reader *reader, struct wire *wire)
{
    size_t start = wire->position, count = wire_length(wire);
    struct label *labels = ARENA_ARRAY(reader->arena, struct label, count);
    for (size_t i = 0; i < count; i++)
        labels[i].key = wire_text(wire, reader->arena);
    wire_expect_length(wire, count);
    for (size_t i = 0; i < count; i++)
        labels[i] = (struct label){labels[i].key, wire_byte(wire) ? NULL : "", .unit = ""};
    wire_expect_length(wire, count);
    for (size_t i = 0; i < count; i++)
        *(labels[i].text ? &labels[i].text : &labels[i].unit) = wire_text(wire, reader->arena);
    wire_expect_length(wire, count);
    for (size_t i = 0; i < count; i++)
        labels[i].number = wire_integer(wire);
    if (!count)
        return NO_INDEX;
    uint32_t index = numbering_add(&reader->scratch, &reader->label_sets,
                                   hash_bytes(wire->body.data + start, wire->position - start, 0));
    if (index == reader->catalog->label_sets.count)
        VECTOR_PUSH(reader->arena, &reader->catalog->label_sets, (struct label_set){labels, count});
    return index;
}

static void site_read(struct reader *reader, struct wire *wire, uint32_t index)
{
    struct site *site = &reader->catalog->sites.items[index];
    site->depth = (uint32_t)wire_length(wire);
    uint32_t *frames = ARENA_ARRAY(reader->arena, uint32_t, site->depth);
    for (size_t i = 0; i < site->depth; i++)
        frames[i] = numbering_add(&reader->scratch, &reader->frames, wire_unsigned(wire));
    site->frames = frames;
    site->object_bytes = wire_integer(wire);
    site->label_set = labels_read(reader, wire);
}

static uint32_t function_read(struct reader *reader, struct wire *wire)
{
    size_t start = wire->position;
    struct function function = {wire_text(wire, reader->arena)};
    function.file = wire_text(wire, reader->arena);
    function.start_line = wire_integer(wire);
    uint32_t index = numbering_add(&reader->scratch, &reader->functions,
                                   hash_bytes(wire->body.data + start, wire->position - start, 0));
    if (index == reader->catalog->functions.count)
        VECTOR_PUSH(reader->arena, &reader->catalog->functions, function);
    return index;
}

/* Addresses are stored as offsets in the file, so every mapping begins at 0. */
static uint32_t mapping_read(struct reader *reader, struct wire *wire, uint64_t address)
{
    bool has_mapping = wire_byte(wire);
    const char *file = wire_text(wire, &reader->scratch);
    const char *build_id = wire_text(wire, &reader->scratch);
    if (!has_mapping)
        return NO_INDEX;
    uint32_t index =
        numbering_add(&reader->scratch, &reader->mappings, hash_text(build_id, hash_text(file, 0)));
    struct catalog *catalog = reader->catalog;
    if (index == catalog->mappings.count)
        VECTOR_PUSH(
            reader->arena, &catalog->mappings,
            (struct mapping){arena_text(reader->arena, file), arena_text(reader->arena, build_id)});
    catalog->mappings.items[index].limit = MAX(catalog->mappings.items[index].limit, address + 1);
    return index;
}

static void frame_read(struct reader *reader, struct wire *wire, uint32_t index)
{
    struct frame *frame = &reader->catalog->frames.items[index];
    frame->function = function_read(reader, wire);
    frame->line = wire_integer(wire);
    frame->is_inlined = wire_byte(wire);
    frame->is_unnamed = wire_byte(wire);
    frame->address = wire_unsigned(wire);
    frame->mapping = mapping_read(reader, wire, frame->address);
}

/* Reads the row of each hash. They come in the order of their hashes, and once. */
static struct error *rows_read(const struct client *client, struct reader *reader,
                               const char *statement, const struct numbering *wanted,
                               row_reader *read_row)
{
    SCOPED(buffer_release) struct buffer list = {0};
    SCOPED(wire_release) struct wire wire = {0};
    size_t found_count = 0;
    for (size_t i = 0; i < wanted->hashes.count;) {
        buffer_truncate(&list, 0);
        for (size_t end = MIN(i + HASHES_PER_REQUEST, wanted->hashes.count); i < end; i++)
            sql_add_item(&list, ",", "%" PRIu64, wanted->hashes.items[i]);
        TRY(client_select(client, statement, PARAMETERS(WITH_SQL("hashes", buffer_text(&list))),
                          &wire));
        for (; wire_has_row(&wire); found_count++) {
            const uint64_t *index = map_find(&wanted->indexes, wire_unsigned(&wire));
            if (index)
                read_row(reader, &wire, (uint32_t)*index);
            else
                wire.is_broken = true;
        }
        TRY(wire_finish(&wire));
    }
    if (found_count != wanted->hashes.count)
        return error_new(ERROR_IO, "some stacks are missing: a replica lags, or a shard lost data");
    return NULL;
}

struct error *dictionary_read(const struct client *client, struct arena *arena,
                              const struct numbering *sites, struct catalog *out)
{
    SCOPED(reader_release) struct reader reader = {arena, out};
    out->sites.count = out->sites.capacity = sites->hashes.count;
    out->sites.items = ARENA_ARRAY(arena, struct site, out->sites.count);
    TRY(rows_read(client, &reader, STATEMENT(SITES_GET), sites, site_read));
    out->frames.count = out->frames.capacity = reader.frames.hashes.count;
    out->frames.items = ARENA_ARRAY(arena, struct frame, out->frames.count);
    return rows_read(client, &reader, STATEMENT(FRAMES_GET), &reader.frames, frame_read);
}
