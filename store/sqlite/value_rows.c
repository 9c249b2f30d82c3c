#include "store/sqlite/value_rows.h"

#include <string.h>

bool value_batch_read(struct query *query, struct value_batch *out)
{
    for (out->count = 0; out->count < COUNT_OF(out->rows) && query_next(query); out->count++) {
        int64_t cells[2 + PART_WIDTH];
        query_integers(query, cells);
        out->rows[out->count] =
            (struct value_row){cells[0], cells[1], {cells[2], cells[3], cells[4], cells[5]}};
    }
    return out->count > 0;
}

void value_batch_add(const struct value_batch *batch, int64_t weight, struct site_sums *out)
{
    for (const struct value_row *row = batch->rows; row < batch->rows + batch->count; row++)
        site_sums_add(out, row->site, weight, (size_t)row->part * PART_WIDTH, row->values,
                      PART_WIDTH);
}

struct error *value_rows_collect(struct query query, struct site_sums *out)
{
    for (struct value_batch batch; value_batch_read(&query, &batch);)
        value_batch_add(&batch, 1, out);
    return query_finish(&query);
}

static struct error *value_row_write(struct sqlite_store *db, const struct embedded_file *file,
                                     int64_t owner, const struct value_row *row)
{
    return QUERY_RUN(&db->connection, file, BIND_INTEGER("owner", owner),
                     BIND_INTEGER("site", row->site), BIND_INTEGER("part", row->part),
                     BIND_INTEGER("v0", row->values[0]), BIND_INTEGER("v1", row->values[1]),
                     BIND_INTEGER("v2", row->values[2]), BIND_INTEGER("v3", row->values[3]));
}

struct error *rows_write(struct sqlite_store *db, const struct embedded_file *file, int64_t owner,
                         const struct rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        const int64_t *row = rows_at(rows, i);
        for (size_t first = 0; first < rows->width; first += PART_WIDTH) {
            struct value_row part = {row[0], (int64_t)(first / PART_WIDTH)};
            memcpy(part.values, row + 1 + first,
                   MIN(PART_WIDTH, rows->width - first) * sizeof *row);
            if (!values_are_zero(part.values, PART_WIDTH))
                TRY(value_row_write(db, file, owner, &part));
        }
    }
    return NULL;
}
