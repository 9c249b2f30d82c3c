#include "store/sqlite/read/stack_table_reader.h"

#include "store/list_helpers.h"

#include <ctype.h>

/* True if the id has an index already. Otherwise it gets `next_index`, which the caller fills. */
static bool index_of(struct catalog_reader *reader, struct map *known, int64_t id,
                     size_t next_index, uint32_t *out)
{
    bool is_new;
    uint64_t *index = map_insert(&reader->scratch, known, (uint64_t)id, &is_new);
    if (is_new)
        *index = next_index;
    *out = (uint32_t)*index;
    return !is_new;
}

static void frame_read_function(struct catalog_reader *reader, struct query *query,
                                struct frame *frame)
{
    struct catalog *catalog = reader->catalog;
    if (index_of(reader, &reader->functions, query_integer(query, "function"),
                 catalog->functions.count, &frame->function))
        return;
    struct function function = {query_copy(query, reader->arena, "name"),
                                query_copy(query, reader->arena, "file"),
                                query_integer(query, "start_line")};
    VECTOR_PUSH(reader->arena, &catalog->functions, function);
}

/* Addresses are stored as offsets in the file, so every mapping begins at 0. */
static struct error *frame_read_mapping(struct catalog_reader *reader, int64_t id,
                                        struct frame *frame)
{
    struct catalog *catalog = reader->catalog;
    if (!index_of(reader, &reader->mappings, id, catalog->mappings.count, &frame->mapping)) {
        SCOPED(query_close)
        struct query query = DB_QUERY(reader->db, MAPPING_GET, BIND_INTEGER("id", id));
        TRY(database_need_row(reader->db, &query, "mapping"));
        struct mapping mapping = {query_copy(&query, reader->arena, "file"),
                                  query_copy(&query, reader->arena, "build_id")};
        VECTOR_PUSH(reader->arena, &catalog->mappings, mapping);
        TRY(query_finish(&query));
    }
    struct mapping *mapping = &catalog->mappings.items[frame->mapping];
    mapping->limit = MAX(mapping->limit, frame->address + 1);
    return NULL;
}

static struct error *catalog_frame(struct catalog_reader *reader, int64_t id, uint32_t *out)
{
    if (index_of(reader, &reader->frames, id, reader->catalog->frames.count, out))
        return NULL;
    SCOPED(query_close)
    struct query query = DB_QUERY(reader->db, FRAME_GET, BIND_INTEGER("id", id));
    TRY(database_need_row(reader->db, &query, "frame"));
    struct frame frame = {
        .mapping = NO_INDEX,
        .line = query_integer(&query, "line"),
        .address = (uint64_t)query_integer(&query, "file_offset"),
        .is_inlined = query_integer(&query, "is_inlined"),
        .is_unnamed = !query_is_null(&query, "file_offset"),
    };
    frame_read_function(reader, &query, &frame);
    int64_t mapping = query_integer(&query, "mapping");
    if (mapping)
        TRY(frame_read_mapping(reader, mapping, &frame));
    VECTOR_PUSH(reader->arena, &reader->catalog->frames, frame);
    return query_finish(&query);
}

static struct error *site_read_stack(struct catalog_reader *reader, const char *array,
                                     struct site *site)
{
    size_t capacity = 1;
    for (const char *next = array; *next; next++)
        capacity += *next == ',';
    uint32_t *frames = ARENA_ARRAY(reader->arena, uint32_t, capacity);
    for (const char *next = array;
         *next && isdigit((unsigned char)next[1]) && site->depth < capacity;) {
        char *end;
        TRY(catalog_frame(reader, strtoll(next + 1, &end, 10), &frames[site->depth++]));
        next = end;
    }
    site->frames = frames;
    return NULL;
}

static struct error *catalog_label_set(struct catalog_reader *reader, int64_t id, uint32_t *out)
{
    if (index_of(reader, &reader->label_sets, id, reader->catalog->label_sets.count, out))
        return NULL;
    VECTOR(struct label) labels = {0};
    struct query query = DB_QUERY(reader->db, SAMPLE_LABELS, BIND_INTEGER("label_set", id));
    while (query_next(&query)) {
        struct label label = {query_copy(&query, reader->arena, "key"),
                              query_copy_optional(&query, reader->arena, "text"),
                              query_integer(&query, "number"),
                              query_copy(&query, reader->arena, "unit")};
        VECTOR_PUSH(reader->arena, &labels, label);
    }
    VECTOR_PUSH(reader->arena, &reader->catalog->label_sets,
                (struct label_set){labels.items, labels.count});
    return query_finish(&query);
}

struct error *catalog_site(struct catalog_reader *reader, int64_t id, uint32_t *out)
{
    struct catalog *catalog = reader->catalog;
    if (index_of(reader, &reader->sites, id, catalog->sites.count, out))
        return NULL;
    SCOPED(query_close) struct query query = DB_QUERY(reader->db, SITE_GET, BIND_INTEGER("id", id));
    TRY(database_need_row(reader->db, &query, "site"));
    struct site site = {0};
    uint32_t sibling;
    if (index_of(reader, &reader->stacks, query_integer(&query, "stack"), *out, &sibling))
        site = catalog->sites.items[sibling];
    else
        TRY(site_read_stack(reader, query_text(&query, "frames"), &site));
    site.object_bytes = query_integer(&query, "object_bytes");
    site.label_set = NO_INDEX;
    int64_t label_set = query_integer(&query, "label_set");
    if (label_set)
        TRY(catalog_label_set(reader, label_set, &site.label_set));
    VECTOR_PUSH(reader->arena, &catalog->sites, site);
    return query_finish(&query);
}

struct error *catalog_restore_executable(struct catalog_reader *reader, int64_t traits)
{
    SCOPED(query_close)
    struct query query = DB_QUERY(reader->db, EXECUTABLE_OF, BIND_INTEGER("traits", traits));
    if (!query_next(&query))
        return query_finish(&query);
    catalog_lead_with(reader->arena, reader->catalog, query_copy(&query, reader->arena, "file"),
                      query_copy(&query, reader->arena, "build_id"));
    return query_finish(&query);
}

void catalog_reader_release(struct catalog_reader *reader)
{
    arena_release(&reader->scratch);
}
