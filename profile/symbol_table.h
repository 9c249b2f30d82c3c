/* The names that `jeprof --raw`, gperftools' `pprof --raw` and ClickHouse put above a profile of
 * bare addresses. Inlined calls follow their caller after "--":
 *
 *     --- symbol
 *     binary=/opt/app
 *     0x0000000000401100 main--load_blobs
 *     ---
 *     --- heap */
#pragma once

#include "profile/builder.h"
#include "profile/scanner.h"

/* If `lines` begin with a table, moves them to the profile below it. Otherwise *out is empty. */
MUST_USE struct error *symbol_table_take(struct lines *lines, struct bytes *out);

/* Names the frames of the profile that has been read. */
MUST_USE struct error *symbol_table_apply(struct builder *builder, struct bytes table);
