/* One step of a shipment, on its way into the cluster.
 *
 * There are no transactions, so order stands in for them: values and stacks go first, then the
 * blocks that name them, then the series, through which alone a reader finds blocks. What they
 * replace is withdrawn last. A step that is cut off anywhere may simply be repeated. */
#pragma once

#include "store/clickhouse/records.h"
#include "store/clickhouse/schema.h"
#include "store/engine.h"
#include "store/rows.h"

/* Set the first four fields and leave the rest {0}. */
struct loader {
    const struct client *client;
    const struct schema *schema;
    uint64_t source;
    uint64_t version; /* of what is added; at least 2 more than any that the source used before */

    size_t value_bytes; /* added so far */
    struct buffer samples, blocks, series, targets, gaps, acceptances, terminations;
    struct buffer outdated, erased; /* conditions */
};

/* `rows` has the sites' hashes for ids. Of the block, the source, version, content and what is said
 * about the rows are filled in here. */
MUST_USE struct error *loader_add_block(struct loader *loader, struct block block,
                                        const struct sample_types *sample_types,
                                        const struct rows *rows);

void loader_add_source_series(struct loader *loader, struct source_series sourced);
void loader_add_target(struct loader *loader, const struct target_info *target);
void loader_add_gap(struct loader *loader, const struct gap_info *gap);
void loader_add_termination(struct loader *loader, const struct termination *termination);
void loader_add_acceptance(struct loader *loader, const struct acceptance *acceptance,
                           bool is_withdrawn);

/* Takes back the sums that earlier steps sent for a window; with `erases`, everything in it. */
void loader_withdraw(struct loader *loader, uint64_t stream, struct window window, bool erases);

/* Sends all that is left. `stack_table` holds the sites that the cluster may lack. */
MUST_USE struct error *loader_finish(struct loader *loader, const struct stack_table *stack_table,
                                     const uint64_t *site_hashes);

/* For SCOPED. */
void loader_release(struct loader *loader);
