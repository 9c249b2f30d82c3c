#include "store/sqlite/value_rows.h"

#include <string.h>

struct error *value_rows_collect(struct query query, struct site_sums *out)
{
    while (query_next(&query)) {
        struct value_row row = value_row_read(&query);
        value_row_add(&row, 1, out);
    }
    return query_finish(&query);
}

struct error *rows_write(struct sqlite_store *db, const struct embedded_file *file, int64_t owner,
                         const struct rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        const int64_t *row = rows_at(rows, i);
        for (size_t first = 0; first < rows->width; first += PART_WIDTH) {
            int64_t part[PART_WIDTH] = {0};
            memcpy(part, row + 1 + first, MIN(PART_WIDTH, rows->width - first) * sizeof *part);
            if (values_are_zero(part, PART_WIDTH))
                continue;
            TRY(QUERY_RUN(&db->connection, file, BIND_INTEGER("owner", owner),
                          BIND_INTEGER("site", row[0]), BIND_INTEGER("part", first / PART_WIDTH),
                          BIND_INTEGER("v0", part[0]), BIND_INTEGER("v1", part[1]),
                          BIND_INTEGER("v2", part[2]), BIND_INTEGER("v3", part[3])));
        }
    }
    return NULL;
}
