/* The rows of the table `rollup`. Each holds one *part* of a site's values: four
 * columns, which is all of them for most profiles. */
#pragma once

#include "store/rows.h"
#include "store/sqlite/sqlite_store.h"

enum { PART_WIDTH = 4 };

/* The columns of a query that reads such rows are these, in this order. */
struct value_row {
    int64_t site, part, values[PART_WIDTH];
};

/* Rows are added up a batch at a time, so that the processor can wait for many of their sums at
 * once: in a large heap, few are in its cache. */
struct value_batch {
    struct value_row rows[128];
    size_t count;
};

/* False if the query has no more. */
bool value_batch_read(struct query *query, struct value_batch *out);
void value_batch_add(const struct value_batch *batch, int64_t weight, struct site_sums *out);

/* Adds all the rows of such a query, and finishes it. */
MUST_USE struct error *value_rows_collect(struct query query, struct site_sums *out);

/* Through a statement that takes :owner and one part. */
MUST_USE struct error *rows_write(struct sqlite_store *db, const struct embedded_file *file,
                                  int64_t owner, const struct rows *rows);
