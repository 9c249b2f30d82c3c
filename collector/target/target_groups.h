/* What a job's providers last said, and the targets that this makes. */
#pragma once

#include "collector/target/target.h"

/* Start with target_groups_init(). For one thread at a time. */
struct target_groups {
    const struct job *job;
    struct provider_state *providers; /* one for each of the job's */
};

void target_groups_init(struct target_groups *target_groups, const struct job *job);

/* Takes over what the same providers knew in earlier target groups, so that a reload while one of
 * them is down does not drop its targets. */
void target_groups_inherit(struct target_groups *target_groups, struct target_groups *earlier);

/* When a provider is to be asked next; NEVER for never. */
int64_t target_groups_due_ns(const struct target_groups *target_groups, size_t provider);

/* Asks one provider. A part that fails is logged and keeps its addresses. True if any changed. */
bool target_groups_refresh(struct target_groups *target_groups, size_t provider,
                           const atomic_bool *is_cancelled);

/* The parts that failed when they were last asked. */
size_t target_groups_count_failing(const struct target_groups *target_groups);

/* Adds every target that can be made, and returns the error of the first that cannot. */
MUST_USE struct error *target_groups_build(const struct target_groups *target_groups,
                                           struct target_builder *builder);

/* For SCOPED too. */
void target_groups_release(struct target_groups *target_groups);
