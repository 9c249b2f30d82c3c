/* From the store's dictionaries to a catalog that holds only the sites which were asked for. */
#pragma once

#include "store/sqlite/sqlite_store.h"

/* Set the first three fields and leave the rest {0}. */
struct catalog_reader {
    struct database *db;
    struct arena *arena; /* of the catalog */
    struct catalog *catalog;

    struct arena scratch;
    /* Stored ids to indexes; for a stack, to the index of a site that has it. */
    struct map sites, stacks, frames, functions, mappings, label_sets;
};

/* The index of a stored site, which is added to the catalog if need be. */
MUST_USE struct error *catalog_site(struct catalog_reader *reader, int64_t id, uint32_t *out);

/* Puts the binary that a snapshot's traits name first among the mappings, with its build ID, as a
 * profile has it. Add no site after this. */
MUST_USE struct error *catalog_restore_executable(struct catalog_reader *reader, int64_t traits);

/* For SCOPED. The catalog lives on. */
void catalog_reader_release(struct catalog_reader *reader);
