/* The one table layout, for text and Markdown. A column with nothing in it is left out, so a report
 * declares every column that it might need. To fit a terminal, names are shortened first; if that
 * is not enough, asides move to a line under their row; then extras are left out, from the right.
 */
#pragma once

#include "report/text/printer.h"

enum column_kind {
    COLUMN_TEXT,
    COLUMN_NUMBER, /* aligned to the right */
    COLUMN_NAME,   /* may lose its start */
    COLUMN_CODE,   /* may lose its end */
};

struct column {
    const char *title;
    enum column_kind kind;
    bool is_aside, is_extra;
    size_t least_width; /* where there is room */
};

struct table_cell {
    const char *text;
    enum tone tone;
};

struct table_row {
    struct table_cell *cells;
    size_t cell_count;
    text_vector details; /* names to list under the row */
};

struct table {
    struct printer *printer;
    const struct column *columns;
    size_t column_count;
    bool hides_titles; /* in text */
    VECTOR(struct table_row) rows;
};

#define TABLE(printer_, columns_) \
    ((struct table){              \
        .printer = (printer_), .columns = (columns_), .column_count = COUNT_OF(columns_)})

void table_add_row(struct table *table);

/* These fill the last row from the left, with a copy of the text. NULL is an empty cell, as are
 * those that are not filled. */
void table_add(struct table *table, const char *text);
void table_add_toned(struct table *table, enum tone tone, const char *text);
void table_add_count(struct table *table, size_t count);
void table_skip(struct table *table, size_t cell_count);

void table_add_detail(struct table *table, const char *name);

void table_print(const struct table *table);

/* Prints `count` rows in the layout of the whole table, so that sections line up. */
void table_print_part(const struct table *table, size_t first, size_t count);
