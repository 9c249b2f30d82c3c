/* What a job's sources last said, and the targets that this makes. */
#pragma once

#include "collector/target/target.h"

/* Start with roster_init(). For one thread at a time. */
struct roster {
    const struct job *job;
    struct source_state *sources; /* one for each of the job's */
};

void roster_init(struct roster *roster, const struct job *job);

/* Takes over what the like sources of an earlier roster know, so that a reload while one of them is
 * down does not drop its targets. */
void roster_inherit(struct roster *roster, struct roster *earlier);

/* When a source is to be asked next; NEVER for never. */
int64_t roster_due_ns(const struct roster *roster, size_t source);

/* Asks one source. A part that fails is logged and keeps its addresses. True if any changed. */
bool roster_refresh(struct roster *roster, size_t source, const atomic_bool *is_cancelled);

/* The parts that failed when they were last asked. */
size_t roster_count_failing(const struct roster *roster);

/* Adds every target that can be made, and returns the error of the first that cannot. */
MUST_USE struct error *roster_build(const struct roster *roster, struct target_builder *builder);

/* For SCOPED too. */
void roster_release(struct roster *roster);
