/* What a row is. Each site of each side gets the number of its row, so that the same function,
 * package or stack has one number on all of them. */
#pragma once

#include "base/regex.h"
#include "diff/rows/aggregate.h"
#include "diff/rows/inputs.h"

struct key {
    const char *name;
    const struct former_name *former; /* or NULL */
    uint32_t side, site; /* its heaviest site, on the newest side that has one; or NO_INDEX */
};

struct grouping {
    const struct inputs *inputs;
    enum row_key by;
    enum stack_detail detail; /* by stack: what tells two frames apart */
    VECTOR(struct key) keys;  /* those before FIRST_ROW_KEY are the totals */
    uint32_t **site_keys;     /* for each side */
    uint32_t **frame_keys;    /* for each side; NULL by stack and by type */
    uint32_t profiler_key;    /* by owner, or NO_INDEX */
};

/* Rows by `by`; by leaf, also by shared object if the options say so. */
void grouping_build(const struct inputs *inputs, enum row_key by, enum stack_detail detail,
                    struct grouping *out);

struct site_groups grouping_map(const struct grouping *grouping, size_t side);

/* A number that is equal for frames that are the same at that detail, on any side. */
uint64_t frame_identity(const struct named_side *side, uint32_t index, enum stack_detail detail);

/* The base name of the frame's mapping, or "". */
const char *frame_dso(const struct stack_table *stack_table, const struct frame *frame);

/* The frame's offset in its mapped file. */
uint64_t frame_file_offset(const struct stack_table *stack_table, const struct frame *frame);

/* A package or module written "path.", so that the rules of pairing see a function's name. */
const char *group_as_function(struct arena *arena, const char *group);

/* Drops every site but those of the kept keys and those whose leaf matches `leaves`, which may be
 * NULL. Copies of the grouping are not affected. Returns whether any site stays. */
bool grouping_keep(struct grouping *grouping, const bool *keeps_key, struct regex *leaves);

/* The same for the sites with a frame that matches, by its name or by the one that it had. */
bool grouping_keep_callers(struct grouping *grouping, struct regex *pattern);

/* The names of the functions and of the rows, some of them twice. */
text_vector grouping_names(struct arena *arena, const struct grouping *grouping);

/* name_pattern_compile() for those names. */
MUST_USE struct error *grouping_compile_pattern(struct arena *arena,
                                                const struct grouping *grouping, const char *text,
                                                struct regex **out);
