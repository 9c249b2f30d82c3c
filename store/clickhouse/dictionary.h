/* The tables `site` and `frame`, whose rows are named by their content and never change. */
#pragma once

#include "base/map.h"
#include "profile/profile.h"
#include "store/clickhouse/client.h"

/* Numbers distinct hashes 0, 1, 2... in order of arrival. {0} is empty. */
struct numbering {
    struct map indexes;
    VECTOR(uint64_t) hashes;
};

uint32_t numbering_add(struct arena *arena, struct numbering *numbering, uint64_t hash);

/* Sends a stack table, whose sites have these hashes. */
MUST_USE struct error *dictionary_write(const struct client *client,
                                        const struct stack_table *stack_table,
                                        const uint64_t *site_hashes);

/* Fills an empty stack table with these sites, in their order. */
MUST_USE struct error *dictionary_read(const struct client *client, struct arena *arena,
                                       const struct numbering *sites, struct stack_table *out);
