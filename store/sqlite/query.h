/* The one way to SQLite: statements come from embedded files and are prepared on first use, values
 * arrive through named binds, and a parameter left unbound is an error instead of a silent NULL.
 *
 * A query keeps its first error to itself and then yields no more rows, so that a loop over rows
 * needs one check, at its end:
 *
 *     SCOPED(query_close) struct query query = QUERY(connection, file, BIND_TEXT("name", name));
 *     while (query_next(&query))
 *         total += query_integer(&query, "value");
 *     return query_finish(&query);
 */
#pragma once

#include "base/embedded.h"
#include "base/error.h"
#include "base/map.h"

#include <sqlite3.h>

/* For one thread at a time. */
struct connection {
    sqlite3 *handle;
    const char *name; /* begins every error message */
    struct arena arena;
    struct map statements; /* the address of a file to that of its struct statement */
    struct statement *newest_statement;
};

/* `flags` are those of sqlite3_open_v2(). Close the connection even if this fails. */
MUST_USE struct error *connection_open(struct connection *connection, const char *path, int flags,
                                       const char *name);

/* Accepts {0}. For SCOPED too. */
void connection_close(struct connection *connection);

/* Runs every statement in a text that has no parameters: definitions, pragmas, transactions. */
MUST_USE struct error *connection_execute(struct connection *connection, const char *script);

/* Ends the open transaction, if there is one, without its changes. */
void connection_roll_back(struct connection *connection);

/* The error for a result `code` that a call on the connection's handle has just returned. */
MUST_USE struct error *connection_error(const struct connection *connection, int code);

/* Text and blobs are not copied: they must last until the query is closed. NULL text is NULL. */
struct bind {
    const char *name; /* without the colon */
    int type;         /* SQLITE_INTEGER and so on */
    union {
        int64_t integer;
        double real;
        const char *text;
        struct bytes blob;
    };
};

#define BIND_INTEGER(name, value) ((struct bind){name, SQLITE_INTEGER, .integer = (int64_t)(value)})
#define BIND_REAL(name, value) ((struct bind){name, SQLITE_FLOAT, .real = (value)})
#define BIND_TEXT(name, value) ((struct bind){name, SQLITE_TEXT, .text = (value)})
#define BIND_BLOB(name, value) ((struct bind){name, SQLITE_BLOB, .blob = (value)})

/* An id, or NULL for 0. */
#define BIND_OPTIONAL(name, id) \
    ((struct bind){name, (id) ? SQLITE_INTEGER : SQLITE_NULL, .integer = (id)})

#define BINDS(...) ((const struct bind[]){__VA_ARGS__ __VA_OPT__(, ){0}})

struct query {
    struct connection *connection;
    struct statement *statement;
    struct error *error;
    bool is_done;
    bool has_borrowed; /* text or a blob is bound */
};

/* `binds` ends with {0} and names each parameter once. A file has one open query at a time. */
struct query query_open(struct connection *connection, const struct embedded_file *file,
                        const struct bind *binds);
#define QUERY(connection, file, ...) query_open(connection, file, BINDS(__VA_ARGS__))

/* Moves to the next row. False after the last one, and after an error. */
bool query_next(struct query *query);

/* Closes the query, and returns the first error that it met. */
MUST_USE struct error *query_finish(struct query *query);

/* Ends the read and drops any error. Harmless on a closed query. For SCOPED. */
void query_close(struct query *query);

/* Columns of the current row. A NULL number reads as 0. An unknown name is an error of the query,
 * and so is text that is NULL or cannot be read, which gives "". Pointers last until the next row.
 */
bool query_is_null(struct query *query, const char *column);
int64_t query_integer(struct query *query, const char *column);
size_t query_count(struct query *query, const char *column);
double query_real(struct query *query, const char *column);
const char *query_text(struct query *query, const char *column);
struct bytes query_blob(struct query *query, const char *column);

/* Every column in turn, for the few queries that give millions of rows. */
void query_integers(struct query *query, int64_t *out);

/* A copy of a text column. The second is for one that may be NULL, and then gives NULL. */
const char *query_copy(struct query *query, struct arena *arena, const char *column);
const char *query_copy_optional(struct query *query, struct arena *arena, const char *column);

/* Runs a statement to its end. */
MUST_USE struct error *query_run(struct connection *connection, const struct embedded_file *file,
                                 const struct bind *binds);
#define QUERY_RUN(connection, file, ...) query_run(connection, file, BINDS(__VA_ARGS__))

/* The same, and *out is the first column of the first row, or 0 if there is none. */
MUST_USE struct error *query_value(struct connection *connection, const struct embedded_file *file,
                                   const struct bind *binds, int64_t *out);
#define QUERY_VALUE(connection, file, out, ...) \
    query_value(connection, file, BINDS(__VA_ARGS__), out)
