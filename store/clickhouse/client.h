/* The one way to ClickHouse: statements come from schema/clickhouse/ and go over HTTP.
 *
 * Old servers have no bound parameters, so each {name} in a statement is filled in here. Text
 * becomes a literal in which every byte but a letter or a digit is a hexadecimal escape; nothing
 * that a user wrote is ever passed as SQL. Every request carries the settings that turn a missing
 * shard, a full buffer or a late failure into an error. */
#pragma once

#include "base/embedded.h"
#include "embedded/sql_clickhouse.h"
#include "store/clickhouse/address.h"
#include "store/clickhouse/row_binary.h"

/* For one thread at a time. It holds no connection. */
struct client {
    struct clickhouse_address address;
    int64_t deadline_monotonic_ns;   /* or 0 */
    const atomic_bool *is_cancelled; /* or NULL */
    char more_settings[128];         /* "&NAME=VALUE" for those that not every server knows */
};

/* Whether the server refused a statement for want of a grant. Accepts NULL. */
bool error_is_denial(const struct error *error);

struct query_parameter {
    const char *name;
    enum { PARAMETER_SQL, PARAMETER_TEXT, PARAMETER_INTEGER, PARAMETER_UNSIGNED } type;
    union {
        const char *text;
        int64_t integer;
        uint64_t number;
    };
};

#define WITH_TEXT(name, value) ((struct query_parameter){name, PARAMETER_TEXT, .text = (value)})
#define WITH_INTEGER(name, value) \
    ((struct query_parameter){name, PARAMETER_INTEGER, .integer = (value)})
#define WITH_UNSIGNED(name, value) \
    ((struct query_parameter){name, PARAMETER_UNSIGNED, .number = (value)})

/* A piece of SQL made of constants, numbers and sql_add_literal(). */
#define WITH_SQL(name, value) ((struct query_parameter){name, PARAMETER_SQL, .text = (value)})

#define PARAMETERS(...) ((const struct query_parameter[]){__VA_ARGS__ __VA_OPT__(, ){0}})
#define STATEMENT(name) (sql_clickhouse_files[SQL_CLICKHOUSE_##name].text)

void sql_add_literal(struct buffer *out, const char *text);

/* Adds `separator` unless the list is empty, and then the item. */
PRINTF(3, 4) void sql_add_item(struct buffer *list, const char *separator, const char *format, ...);

/* Drops comments and fills in the parameters, and {database}, {database_name} and {cluster}. */
MUST_USE struct error *sql_fill(const struct clickhouse_address *address, const char *statement,
                                const struct query_parameter *parameters, struct buffer *out);

MUST_USE struct error *client_run(const struct client *client, const char *statement,
                                  const struct query_parameter *parameters);

/* Replaces what *out held. */
MUST_USE struct error *client_select(const struct client *client, const char *statement,
                                     const struct query_parameter *parameters,
                                     struct row_binary *out);
#define SELECT(client, name, out, ...) \
    client_select(client, STATEMENT(name), PARAMETERS(__VA_ARGS__), out)

/* Empties `rows`, and returns once every shard has its share of them. */
MUST_USE struct error *client_insert(const struct client *client, const char *statement,
                                     struct buffer *rows);
