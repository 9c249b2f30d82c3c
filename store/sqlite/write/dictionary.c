#include "store/sqlite/write/dictionary.h"

#include "store/sqlite/line_shifts.h"

#include <ctype.h>
#include <inttypes.h>

enum { MAX_REMEMBERED_COUNT = 1000 * 1000 };

/* One entry: its hash, and its id once that is known. */
struct entry {
    uint64_t hash;
    int64_t id;
};

static void entry_remember(struct sqlite_store *db, const struct entry *entry)
{
    *map_insert(&db->id_arena, &db->ids, entry->hash, NULL) = (uint64_t)entry->id;
}

static bool entry_recall(const struct sqlite_store *db, struct entry *entry)
{
    const uint64_t *remembered = map_find(&db->ids, entry->hash);
    entry->id = remembered ? (int64_t)*remembered : 0;
    return remembered;
}

static struct error *entry_find(struct sqlite_store *db, const struct embedded_file *find,
                                struct entry *entry)
{
    if (entry_recall(db, entry))
        return NULL;
    TRY(QUERY_VALUE(&db->connection, find, &entry->id, BIND_INTEGER("hash", entry->hash)));
    if (entry->id)
        entry_remember(db, entry);
    return NULL;
}

static struct error *entry_add(struct sqlite_store *db, const struct embedded_file *add,
                               struct entry *entry, const struct bind *binds)
{
    TRY(sqlite_store_insert(db, add, binds, &entry->id));
    entry_remember(db, entry);
    return NULL;
}

#define ENTRY_ADD(db, name, entry, ...) \
    entry_add(db, DB_FILE(name), entry, BINDS(BIND_INTEGER("hash", (entry)->hash), __VA_ARGS__))

static struct error *file_intern(struct sqlite_store *db, const char *path, struct entry *out)
{
    *out = (struct entry){content_file_hash(path)};
    TRY(entry_find(db, DB_FILE(FILE_FIND), out));
    return out->id ? NULL : ENTRY_ADD(db, FILE_ADD, out, BIND_TEXT("path", path));
}

/* In Go, a name and its file mostly begin with the same package. SQL counts characters where this
 * counts bytes, so it stops at any that is not ASCII. */
static size_t count_shared(const char *name, const char *path)
{
    size_t length = 0;
    while (name[length] && name[length] == path[length] && isascii(name[length]))
        length++;
    return length;
}

static struct error *function_intern(struct sqlite_store *db, const struct content_hashes *content,
                                     uint32_t index, struct entry *out)
{
    *out = (struct entry){content->functions[index]};
    TRY(entry_find(db, DB_FILE(FUNCTION_FIND), out));
    if (out->id)
        return NULL;
    const struct function *function = &content->stack_table->functions.items[index];
    struct entry file;
    TRY(file_intern(db, function->file, &file));
    size_t shared_length = count_shared(function->name, function->file);
    return ENTRY_ADD(db, FUNCTION_ADD, out, BIND_INTEGER("shared_length", shared_length),
                     BIND_TEXT("name", function->name + shared_length),
                     BIND_INTEGER("file", file.id),
                     BIND_INTEGER("start_line", function->start_line));
}

static struct error *mapping_intern(struct sqlite_store *db, const struct content_hashes *content,
                                    const struct frame *frame, struct entry *out)
{
    struct mapping mapping;
    *out = (struct entry){content_mapping(content, frame, &mapping)};
    TRY(entry_find(db, DB_FILE(MAPPING_FIND), out));
    if (out->id)
        return NULL;
    return ENTRY_ADD(db, MAPPING_ADD, out, BIND_TEXT("file", mapping.file),
                     BIND_TEXT("build_id", mapping.build_id));
}

static struct error *frame_intern(struct sqlite_store *db, const struct content_hashes *content,
                                  uint32_t index, struct entry *out)
{
    *out = (struct entry){content->frames[index]};
    if (entry_recall(db, out))
        return NULL;
    const struct frame *frame = &content->stack_table->frames.items[index];
    struct entry function, mapping = {0};
    TRY(function_intern(db, content, frame->function, &function));
    if (frame->mapping != NO_INDEX)
        TRY(mapping_intern(db, content, frame, &mapping));
    const struct bind *columns =
        BINDS(BIND_INTEGER("function", function.id), BIND_INTEGER("line", frame->line),
              BIND_INTEGER("is_inlined", frame->is_inlined), BIND_OPTIONAL("mapping", mapping.id),
              BIND_INTEGER("is_unnamed", frame->is_unnamed),
              BIND_INTEGER("file_offset", content_file_offset(content, frame)));
    TRY(query_value(&db->connection, DB_FILE(FRAME_FIND), columns, &out->id));
    if (!out->id)
        return entry_add(db, DB_FILE(FRAME_ADD), out, columns);
    entry_remember(db, out);
    return NULL;
}

static struct error *stack_add_whole(struct sqlite_store *db, const struct content_hashes *content,
                                     const struct site *site, struct entry *out)
{
    SCOPED(buffer_release) struct buffer frames = {0};
    buffer_add_char(&frames, '[');
    int64_t previous = 0;
    for (uint32_t i = 0; i < site->depth; i++) {
        struct entry frame;
        TRY(frame_intern(db, content, site->frames[i], &frame));
        buffer_printf(&frames, "%s%" PRId64, i ? "," : "", frame.id - previous);
        previous = frame.id;
    }
    buffer_add_char(&frames, ']');
    return ENTRY_ADD(db, STACK_ADD, out, BIND_TEXT("frames", buffer_text(&frames)));
}

/* Leaves out->id 0 if the stack cannot be told as shifts from the base. */
static struct error *stack_add_moved(struct sqlite_store *db, const struct stack_table *stack_table,
                                     const struct site *site, int64_t base, struct entry *out)
{
    SCOPED(line_shifts_release) struct line_shifts shifts = {0};
    struct query query = DB_QUERY(db, STACK_LINES, BIND_INTEGER("id", base));
    bool fits = true;
    while (fits && shifts.count < site->depth && query_next(&query)) {
        const struct frame *frame = &stack_table->frames.items[site->frames[shifts.count]];
        fits = query_count(&query, "depth") == shifts.count &&
               line_shifts_add(
                   &shifts,
                   (struct frame_lines){query_integer(&query, "line"),
                                        query_integer(&query, "start_line")},
                   (struct frame_lines){frame->line,
                                        stack_table->functions.items[frame->function].start_line});
    }
    TRY(query_finish(&query));
    if (!fits || shifts.count < site->depth)
        return NULL;
    if (!shifts.lines.size && !shifts.starts.size) {
        out->id = base;
        entry_remember(db, out);
        return NULL;
    }
    return ENTRY_ADD(db, STACK_ADD_MOVED, out, BIND_INTEGER("base", base),
                     BIND_TEXT("line_shifts", buffer_text(&shifts.lines)),
                     BIND_TEXT("start_shifts", buffer_text(&shifts.starts)));
}

static struct error *stack_intern(struct sqlite_store *db, const struct content_hashes *content,
                                  const struct site *site, struct entry *out)
{
    *out = (struct entry){content_stack_hash(content, site)};
    TRY(entry_find(db, DB_FILE(STACK_FIND), out));
    if (out->id)
        return NULL;
    struct entry base = {content_base_stack_hash(content, site)};
    TRY(entry_find(db, DB_FILE(STACK_FIND), &base));
    if (!base.id) {
        TRY(stack_add_whole(db, content, site, &base));
        out->id = base.id;
        return NULL;
    }
    TRY(stack_add_moved(db, content->stack_table, site, base.id, out));
    return out->id ? NULL : stack_add_whole(db, content, site, out);
}

static struct error *label_set_intern(struct sqlite_store *db, const struct content_hashes *content,
                                      uint32_t index, struct entry *out)
{
    *out = (struct entry){content->label_sets[index]};
    TRY(entry_find(db, DB_FILE(LABEL_SET_FIND), out));
    if (out->id)
        return NULL;
    TRY(entry_add(db, DB_FILE(LABEL_SET_ADD), out, BINDS(BIND_INTEGER("hash", out->hash))));
    const struct label_set *labels = &content->stack_table->label_sets.items[index];
    for (size_t i = 0; i < labels->count; i++) {
        const struct label *label = &labels->items[i];
        TRY(DB_RUN(db, SAMPLE_LABEL_ADD, BIND_INTEGER("label_set", out->id),
                   BIND_INTEGER("position", i), BIND_TEXT("key", label->key),
                   BIND_TEXT("text", label->text), BIND_INTEGER("number", label->number),
                   BIND_TEXT("unit", label->unit ? label->unit : "")));
    }
    return NULL;
}

static struct error *site_intern(struct sqlite_store *db, const struct content_hashes *content,
                                 const struct site *site, struct entry *out)
{
    *out = (struct entry){content_site_hash(content, site)};
    TRY(entry_find(db, DB_FILE(SITE_FIND), out));
    if (out->id)
        return NULL;
    struct entry stack, labels = {0};
    TRY(stack_intern(db, content, site, &stack));
    if (site->label_set != NO_INDEX)
        TRY(label_set_intern(db, content, site->label_set, &labels));
    return ENTRY_ADD(db, SITE_ADD, out, BIND_INTEGER("stack", stack.id),
                     BIND_OPTIONAL("label_set", labels.id),
                     BIND_INTEGER("object_bytes", site->object_bytes));
}

struct error *dictionary_translate(struct sqlite_store *db, struct arena *arena,
                                   const struct profile *profile,
                                   const struct content_hashes *content, struct rows *out,
                                   uint64_t *out_hash)
{
    if (db->ids.count > MAX_REMEMBERED_COUNT)
        sqlite_store_forget_ids(db);
    SCOPED(site_sums_release) struct site_sums site_sums = site_sums_of_all(&profile->sample_types);
    size_t width = profile->sample_types.metric_count;
    *out_hash = 0;
    for (size_t i = 0; i < profile->stack_table.sites.count; i++) {
        const int64_t *values = profile->values + i * width;
        if (values_are_zero(values, width))
            continue;
        struct entry site;
        TRY(site_intern(db, content, &profile->stack_table.sites.items[i], &site));
        site_sums_add(&site_sums, site.id, 1, 0, values, width);
        *out_hash += content_values_hash(site.hash, values, width);
    }
    *out = site_sums_sorted(arena, &site_sums);
    return NULL;
}
