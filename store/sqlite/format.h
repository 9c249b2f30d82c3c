/* Which files are stores, and how an old one becomes current. Format N is what the first N files of
 * schema/migrations/ make of an empty database; a released one is never edited. */
#pragma once

#include "store/sqlite/query.h"

struct migrations {
    const struct embedded_file *files;
    size_t count;
};

extern const struct migrations store_migrations;

/* The file's format, which is 0 if it is empty. Refuses other files and newer formats with
 * ERROR_BAD_INPUT. Only reads. */
MUST_USE struct error *format_identify(struct connection *connection,
                                       const struct migrations *migrations, size_t *out_version);

/* Applies all the migrations that are missing, or none. */
MUST_USE struct error *format_migrate(struct connection *connection,
                                      const struct migrations *migrations);

/* A later pprof-diff can upgrade a store that this one has open, so every transaction begins with
 * this. Fails with ERROR_IO. */
MUST_USE struct error *format_check_current(struct connection *connection);
