/* The rows of the tables `change` and `rollup`. Each holds one *part* of a site's values: four
 * columns, which is all of them for most profiles. */
#pragma once

#include "store/rows.h"
#include "store/sqlite/sqlite_store.h"

enum { PART_WIDTH = 4 };

/* The first columns of a query that reads such rows, in this order. */
struct value_row {
    int64_t site, part, values[PART_WIDTH];
};

static inline struct value_row value_row_read(struct query *query)
{
    struct value_row row;
    row.site = query_integer_at(query, 0);
    row.part = query_integer_at(query, 1);
    for (int i = 0; i < PART_WIDTH; i++)
        row.values[i] = query_integer_at(query, 2 + i);
    return row;
}

static inline void value_row_add(const struct value_row *row, int64_t weight, struct site_sums *out)
{
    site_sums_add(out, row->site, weight, (size_t)row->part * PART_WIDTH, row->values, PART_WIDTH);
}

/* Adds all the rows of such a query, and finishes it. */
MUST_USE struct error *value_rows_collect(struct query query, struct site_sums *out);

/* Through a statement that takes :owner and one part. */
MUST_USE struct error *rows_write(struct sqlite_store *db, const struct embedded_file *file,
                                  int64_t owner, const struct rows *rows);
