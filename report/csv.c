/* CSV is cut from the JSON document, so the two agree in names and numbers. A column is a member of
 * the row, or failing that of what holds the row; "title=a.0" reaches deeper. */
#include "base/text.h"
#include "report/escape.h"
#include "report/json/json.h"
#include "report/renderers.h"
#include "report/width.h"

static const struct sheet {
    const char *groups; /* the array whose items each hold rows, or NULL */
    const char *rows, *columns;
} sheets[] = {
    [RESULT_DIFF] = {.rows = "rows",
                     .columns =
                         "name status base new delta low=interval.0 high=interval.1 delta_objects "
                         "metric unit file line via renamed_from frames"},
    [RESULT_GATE] =
        {.rows = "signals",
         .columns =
             "signal=name outcome base new delta low=interval.0 high=interval.1 unit cause reason"},
    [RESULT_TOP] = {.rows = "rows", .columns = "name flat cum metric unit file line frames"},
    [RESULT_HISTORY] =
        {"services", "releases",
         "service release=name source first_seen last_seen processes snapshots total delta "
         "low=change.interval.0 high=change.interval.1 verdict confidence metric unit "
         "mover=mover.name mover_delta=mover.delta live_heap rss replaced cause"},
    [RESULT_LEAKS] =
        {.rows = "rows",
         .columns =
             "name status per_hour low=interval.0 high=interval.1 now kept_share metric unit "
             "file line via frames onset instances"},
    [RESULT_MEMORY] =
        {.rows = "points",
         .columns =
             "side=side.selector time rss live garbage stacks runtime other goroutines traffic"},
    [RESULT_POSTMORTEM] =
        {.rows = "deaths",
         .columns = "time service release instance cause reason exit_code rss=memory.rss "
                    "live=memory.live limit onset function=rows.0.name "
                    "function_delta=rows.0.delta snapshot"},
    [RESULT_FLEET] = {.rows = "services",
                      .columns =
                          "service release processes rss total_rss peak_rss live deaths attention "
                          "change_of=change.of change=change.delta cause=change.cause "
                          "reason=change.reason limit gomemlimit advised_limit=advice.limit "
                          "advised_gomemlimit=advice.gomemlimit no_advice last_seen"},
    [RESULT_WHY] = {.rows = "rows", .columns = "part name base new delta metric unit"},
    [RESULT_SOURCE] =
        {"functions", "lines",
         "function=name file line address base_flat new_flat delta_flat base_cum new_cum "
         "delta_cum significant metric unit text"},
    [RESULT_SERVICES] = {.rows = "services",
                         .columns = "name first_seen last_seen releases processes snapshots"},
    [RESULT_RELEASES] = {.rows = "releases",
                         .columns = "service name source first_seen last_seen processes snapshots"},
    [RESULT_SNAPSHOTS] =
        {.rows = "snapshots",
         .columns = "id service release instance process kind time metric unit total stale pinned"},
    [RESULT_STATUS] = {.rows = "targets",
                       .columns = "service instance kind url last_success last_error_time "
                                  "last_error successes errors failing"},
};

/* A row, and the objects around it. */
struct scope {
    const json_t *object;
    const struct scope *outer;
};

static const json_t *find_member(const struct scope *scope, const text_vector *path)
{
    const json_t *value = NULL;
    for (; scope && !value; scope = scope->outer)
        value = json_object_get(scope->object, path->items[0]);
    for (size_t i = 1; i < path->count; i++)
        value = json_is_array(value) ? json_array_get(value, strtoul(path->items[i], NULL, 10))
                                     : json_object_get(value, path->items[i]);
    return value;
}

static void add_cell(const json_t *value, const char *separator, struct buffer *out)
{
    if (json_is_number(value) || json_is_boolean(value)) {
        json_write(value, false, out);
        return;
    }
    SCOPED(buffer_release) struct buffer text = {0};
    SCOPED(arena_release) struct arena arena = {0};
    text_add_printable(&text, width_expand_tabs(&arena, json_string_value(value)));
    for (size_t i = 0; i < json_array_size(value); i++) {
        buffer_add_text(&text, i ? separator : "");
        text_add_printable(&text, json_string_value(json_array_get(value, i)));
    }
    escape_csv(out, buffer_text(&text));
}

typedef VECTOR(text_vector) path_list;

static void add_rows(const json_t *rows, const struct scope *outer, const path_list *paths,
                     struct buffer *out)
{
    for (size_t row = 0; row < json_array_size(rows); row++) {
        struct scope scope = {json_array_get(rows, row), outer};
        for (size_t i = 0; i < paths->count; i++) {
            const text_vector *path = &paths->items[i];
            bool is_stack = text_equal(path->items[path->count - 1], "frames");
            add_cell(find_member(&scope, path), is_stack ? " < " : "; ", out);
            buffer_add_char(out, i + 1 < paths->count ? ',' : '\n');
        }
    }
}

static path_list add_titles(struct arena *arena, const text_vector *columns, struct buffer *out)
{
    path_list paths = {0};
    for (size_t i = 0; i < columns->count; i++) {
        const char *column = columns->items[i];
        size_t title_length = strcspn(column, "=");
        buffer_add(out, column, title_length);
        buffer_add_char(out, i + 1 < columns->count ? ',' : '\n');
        VECTOR_PUSH(
            arena, &paths,
            text_split(arena, column[title_length] ? column + title_length + 1 : column, '.'));
    }
    return paths;
}

/* What --top and the noise left out becomes a last row, so that the column adds up to the total. */
static void fold_other_rows(json_t *document)
{
    json_t *other = json_object_get(document, "other");
    if (!json_integer_value(json_object_get(other, "count")))
        return;
    json_put_text(other, "name", "(other rows)");
    json_put_text(other, "status", "other");
    json_push(json_object_get(document, "rows"), json_incref(other));
}

static void gather_why_rows(json_t *document)
{
    static const char *const parts[] = {"callers", "lines", "sizes", "processes"};
    json_t *rows = json_put(document, "rows", json_array());
    json_put_text(json_push(rows, json_incref(json_object_get(document, "row"))), "part", "total");
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        const json_t *items = json_object_get(document, parts[part]);
        for (size_t i = 0; i < json_array_size(items); i++) {
            json_t *row = json_push(rows, json_incref(json_array_get(items, i)));
            json_put_text(row, "part", parts[part]);
            if (json_get_text(row, "side")) {
                json_put_text(row, "name", json_get_text(row, "instance"));
                json_put(row, json_get_text(row, "side"),
                         json_incref(json_object_get(row, "value")));
            }
        }
    }
}

static void add_computed_columns(struct arena *arena, const struct diff_result *diff,
                                 text_vector *columns)
{
    VECTOR_PUSH(arena, columns, "dso");
    VECTOR_PUSH(arena, columns, "baseline_percent");
    for (size_t side = 1; side < diff->side_count; side++)
        VECTOR_PUSH(arena, columns,
                    arena_printf(arena, "computed_%zu=computed.%zu", side, side - 1));
}

struct error *csv_render(const struct result *result, const struct report_options *options,
                         struct buffer *out)
{
    (void)options;
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(json_release) json_t *document = report_to_json(result, false);
    const struct sheet *sheet = &sheets[result->type];
    text_vector columns = text_split(&arena, sheet->columns, ' ');
    if (result->type == RESULT_DIFF && result->diff->compute)
        add_computed_columns(&arena, result->diff, &columns);
    if (result->type == RESULT_DIFF || result->type == RESULT_TOP)
        fold_other_rows(document);
    if (result->type == RESULT_WHY)
        gather_why_rows(document);

    path_list paths = add_titles(&arena, &columns, out);
    struct scope whole = {document, NULL};
    if (!sheet->groups) {
        add_rows(json_object_get(document, sheet->rows), &whole, &paths, out);
        return NULL;
    }
    const json_t *groups = json_object_get(document, sheet->groups);
    for (size_t i = 0; i < json_array_size(groups); i++) {
        struct scope group = {json_array_get(groups, i), &whole};
        add_rows(json_object_get(group.object, sheet->rows), &group, &paths, out);
    }
    return NULL;
}
