#include "store/sqlite/read/stack_table_reader.h"

#include "store/content_hash.h"
#include "store/list_helpers.h"
#include "store/sqlite/line_shifts.h"

struct stored_function {
    struct function function;
    uint64_t names_hash;
};

struct stored_frame {
    struct frame frame;              /* its function is an index of the stored ones */
    int64_t start_line;              /* its function's, which spares a visit there */
    struct frame_lines placed_lines; /* with which it was last put in the stack table, */
    uint32_t placed;                 /* and where; or NO_INDEX */
};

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

static struct error *function_load(struct stack_table_reader *reader, int64_t id, uint32_t *out)
{
    if (index_of(reader, &reader->function_ids, id, reader->functions.count, out))
        return NULL;
    SCOPED(query_close)
    struct query query = DB_QUERY(reader->db, FUNCTION_GET, BIND_INTEGER("id", id));
    TRY(sqlite_store_need_row(reader->db, &query, "function"));
    struct function function = {query_copy(&query, reader->arena, "name"),
                                query_copy(&query, reader->arena, "path"),
                                query_integer(&query, "start_line")};
    VECTOR_PUSH(
        &reader->scratch, &reader->functions,
        (struct stored_function){function, hash_text(function.file, hash_text(function.name, 0))});
    return query_finish(&query);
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

static struct error *frame_load(struct stack_table_reader *reader, int64_t id, uint32_t *out)
{
    if (index_of(reader, &reader->frame_ids, id, reader->frames.count, out))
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
    TRY(function_load(reader, query_integer(&query, "function"), &frame.function));
    int64_t mapping = query_integer(&query, "mapping");
    if (mapping)
        TRY(frame_read_mapping(reader, mapping, &frame));
    VECTOR_PUSH(&reader->scratch, &reader->frames,
                (struct stored_frame){frame,
                                      reader->functions.items[frame.function].function.start_line,
                                      .placed = NO_INDEX});
    return query_finish(&query);
}

/* As index_of(), for a hash. */
static bool index_of_hash(struct stack_table_reader *reader, struct map *known, uint64_t hash,
                          size_t next_index, uint32_t *out)
{
    bool is_new;
    uint64_t *index = map_insert(&reader->scratch, known, hash, &is_new);
    *index = is_new ? next_index : *index;
    *out = (uint32_t)*index;
    return !is_new;
}

/* Stacks with different bases can lead to the same frame, which the table must hold only once. */
static uint32_t frame_place(struct stack_table_reader *reader, struct frame frame,
                            struct frame_lines lines)
{
    struct stack_table *table = reader->stack_table;
    struct stored_function stored = reader->functions.items[frame.function];
    stored.function.start_line = lines.start_line;
    frame.line = lines.line;
    uint64_t hash = hash_join(stored.names_hash, (uint64_t)lines.start_line);
    if (!index_of_hash(reader, &reader->placed_functions, hash, table->functions.count,
                       &frame.function))
        VECTOR_PUSH(reader->arena, &table->functions, stored.function);
    hash = hash_join(hash_join(hash, (uint64_t)frame.line), frame.address);
    hash = hash_join(hash, (uint64_t)frame.mapping << 2 | (uint64_t)frame.is_inlined << 1 |
                               frame.is_unnamed);
    uint32_t index;
    if (!index_of_hash(reader, &reader->placed_frames, hash, table->frames.count, &index))
        VECTOR_PUSH(reader->arena, &table->frames, frame);
    return index;
}

/* As strtoll(), in a third of the time. */
static uint64_t difference_take(const char **cursor)
{
    bool is_negative = **cursor == '-';
    uint64_t size = 0;
    for (*cursor += is_negative; **cursor >= '0' && **cursor <= '9'; ++*cursor)
        size = 10 * size + (uint64_t)(**cursor - '0');
    return is_negative ? -size : size;
}

static struct error *site_read_stack(struct stack_table_reader *reader, struct query *query,
                                     struct site *site)
{
    const char *array = query_text(query, "frames"),
               *line_shifts = query_text(query, "line_shifts"),
               *start_shifts = query_text(query, "start_shifts");
    size_t capacity = 1;
    for (const char *next = array; *next; next++)
        capacity += *next == ',';
    uint32_t *frames = ARENA_ARRAY(reader->arena, uint32_t, capacity);
    uint64_t id = 0;
    for (const char *next = array; *next && next[1] && next[1] != ']' && site->depth < capacity;) {
        next++;
        id += difference_take(&next);
        TRY(frame_load(reader, (int64_t)id, &frames[site->depth]));
        /* Few of a large program's frames are in the processor's cache, so all are fetched at once.
         */
        const struct stored_frame *stored = &reader->frames.items[frames[site->depth++]];
        __builtin_prefetch(stored);
        __builtin_prefetch(&stored->placed);
    }
    for (uint32_t *frame = frames; frame < frames + site->depth; frame++) {
        struct stored_frame *stored = &reader->frames.items[*frame];
        struct frame_lines lines =
            line_shifts_apply(&line_shifts, &start_shifts,
                              (struct frame_lines){stored->frame.line, stored->start_line});
        if (stored->placed == NO_INDEX || lines.line != stored->placed_lines.line ||
            lines.start_line != stored->placed_lines.start_line) {
            stored->placed_lines = lines;
            stored->placed = frame_place(reader, stored->frame, lines);
        }
        *frame = stored->placed;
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
        TRY(site_read_stack(reader, &query, &site));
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
