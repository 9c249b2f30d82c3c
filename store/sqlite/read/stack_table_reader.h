/* From the store's dictionaries to a stack table that holds only the sites which were asked for. */
#pragma once

#include "base/id_map.h"
#include "store/sqlite/sqlite_store.h"

/* Set the first three fields and leave the rest {0}. */
struct stack_table_reader {
    struct sqlite_store *db;
    struct arena *arena; /* of the stack table */
    struct stack_table *stack_table;

    struct arena scratch;
    /* Stored ids to indexes plus one; for a stack, to the index of a site that has it. */
    struct id_map sites, stacks, mappings, label_sets;

    /* Functions and frames are kept here as they are stored, and enter the stack table with the
     * lines that a stack gives them. The maps give indexes plus one. */
    VECTOR(struct stored_function) functions;
    VECTOR(struct stored_frame) frames;
    struct id_map function_ids, frame_ids;
    struct map placed_functions, placed_frames; /* by a hash of their content */
};

/* The index of a stored site, which is added to the stack table if need be. */
MUST_USE struct error *stack_table_site(struct stack_table_reader *reader, int64_t id,
                                        uint32_t *out);

/* Puts the binary that a snapshot's identity names first among the mappings, with its build ID, as
 * a profile has it. Add no site after this. */
MUST_USE struct error *stack_table_restore_executable(struct stack_table_reader *reader,
                                                      int64_t identity);

/* For SCOPED. The stack table lives on. */
void stack_table_reader_release(struct stack_table_reader *reader);
