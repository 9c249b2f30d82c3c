#include "store/sqlite/read/stack_table_reader.h"

#include "store/list_helpers.h"

#include <ctype.h>

/* True if the id has an index already. Otherwise it gets `next_index`, which the caller fills. */
static bool index_of(struct stack_table_reader *reader, struct id_map *known, int64_t id,
                     size_t next_index, uint32_t *out)
{
    uint32_t *number = id_map_at(&reader->scratch, known, id);
    bool is_known = *number;
    if (!is_known)
        *number = (uint32_t)next_index + 1;
    *out = *number - 1;
    return is_known;
}

static void frame_read_function(struct stack_table_reader *reader, struct query *query,
                                struct frame *frame)
{
    struct stack_table *stack_table = reader->stack_table;
    if (index_of(reader, &reader->functions, query_integer(query, "function"),
                 stack_table->functions.count, &frame->function))
        return;
    struct function function = {query_copy(query, reader->arena, "name"),
                                query_copy(query, reader->arena, "file"),
                                query_integer(query, "start_line")};
    VECTOR_PUSH(reader->arena, &stack_table->functions, function);
}

/* Addresses are stored as offsets in the file, so every mapping begins at 0. */
static struct error *frame_read_mapping(struct stack_table_reader *reader, int64_t id,
                                        struct frame *frame)
{
    struct stack_table *stack_table = reader->stack_table;
    if (!index_of(reader, &reader->mappings, id, stack_table->mappings.count, &frame->mapping)) {
        SCOPED(query_close)
        struct query query = DB_QUERY(reader->db, MAPPING_GET, BIND_INTEGER("id", id));
        TRY(sqlite_store_need_row(reader->db, &query, "mapping"));
        struct mapping mapping = {query_copy(&query, reader->arena, "file"),
                                  query_copy(&query, reader->arena, "build_id")};
        VECTOR_PUSH(reader->arena, &stack_table->mappings, mapping);
        TRY(query_finish(&query));
    }
    struct mapping *mapping = &stack_table->mappings.items[frame->mapping];
    mapping->limit = MAX(mapping->limit, frame->address + 1);
    return NULL;
}

static struct error *stack_table_frame(struct stack_table_reader *reader, int64_t id, uint32_t *out)
{
    if (index_of(reader, &reader->frames, id, reader->stack_table->frames.count, out))
        return NULL;
    SCOPED(query_close)
    struct query query = DB_QUERY(reader->db, FRAME_GET, BIND_INTEGER("id", id));
    TRY(sqlite_store_need_row(reader->db, &query, "frame"));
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
    VECTOR_PUSH(reader->arena, &reader->stack_table->frames, frame);
    return query_finish(&query);
}

static struct error *site_read_stack(struct stack_table_reader *reader, const char *array,
                                     struct site *site)
{
    size_t capacity = 1;
    for (const char *next = array; *next; next++)
        capacity += *next == ',';
    uint32_t *frames = ARENA_ARRAY(reader->arena, uint32_t, capacity);
    for (const char *next = array;
         *next && isdigit((unsigned char)next[1]) && site->depth < capacity;) {
        char *end;
        TRY(stack_table_frame(reader, strtoll(next + 1, &end, 10), &frames[site->depth++]));
        next = end;
    }
    site->frames = frames;
    return NULL;
}

static struct error *stack_table_label_set(struct stack_table_reader *reader, int64_t id,
                                           uint32_t *out)
{
    if (index_of(reader, &reader->label_sets, id, reader->stack_table->label_sets.count, out))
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
    VECTOR_PUSH(reader->arena, &reader->stack_table->label_sets,
                (struct label_set){labels.items, labels.count});
    return query_finish(&query);
}

struct error *stack_table_site(struct stack_table_reader *reader, int64_t id, uint32_t *out)
{
    struct stack_table *stack_table = reader->stack_table;
    if (index_of(reader, &reader->sites, id, stack_table->sites.count, out))
        return NULL;
    SCOPED(query_close) struct query query = DB_QUERY(reader->db, SITE_GET, BIND_INTEGER("id", id));
    TRY(sqlite_store_need_row(reader->db, &query, "site"));
    struct site site = {0};
    uint32_t sibling;
    if (index_of(reader, &reader->stacks, query_integer(&query, "stack"), *out, &sibling))
        site = stack_table->sites.items[sibling];
    else
        TRY(site_read_stack(reader, query_text(&query, "frames"), &site));
    site.object_bytes = query_integer(&query, "object_bytes");
    site.label_set = NO_INDEX;
    int64_t label_set = query_integer(&query, "label_set");
    if (label_set)
        TRY(stack_table_label_set(reader, label_set, &site.label_set));
    VECTOR_PUSH(reader->arena, &stack_table->sites, site);
    return query_finish(&query);
}

struct error *stack_table_restore_executable(struct stack_table_reader *reader, int64_t identity)
{
    SCOPED(query_close)
    struct query query = DB_QUERY(reader->db, EXECUTABLE_OF, BIND_INTEGER("traits", identity));
    if (!query_next(&query))
        return query_finish(&query);
    stack_table_lead_with(reader->arena, reader->stack_table,
                          query_copy(&query, reader->arena, "file"),
                          query_copy(&query, reader->arena, "build_id"));
    return query_finish(&query);
}

void stack_table_reader_release(struct stack_table_reader *reader)
{
    arena_release(&reader->scratch);
}
