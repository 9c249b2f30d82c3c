/* One budget of memory for the queries that a program runs beside its real work. Arenas, buffers
 * and JSON values count against it, on a thread that has begun an allowance.
 *
 * Queries share a pool. One that finds the pool empty moves to the single large place, and waits
 * inside its allocation while neither has room. The query in the large place never waits, so all
 * get their turn. Whether a query fails depends on its own size alone. Thread-safe. */
#pragma once

#include "base/common.h"

/* On the stack of the query's thread. */
struct allowance {
    int64_t held_bytes, granted_bytes;
    bool is_large, is_spent;
};

/* Until this is called, there is no limit. */
void allowance_set_budget(int64_t pool_bytes, int64_t large_bytes);

/* In between, allocate nothing while holding a lock that another query may need. */
void allowance_begin(struct allowance *allowance);
void allowance_end(struct allowance *allowance); /* for SCOPED too */

/* For allocators: before they take memory, and with a negative size when they free it. */
void allowance_count(int64_t bytes);

/* Has JSON values counted too. For main(), before any thread starts. */
void allowance_count_json(void);

/* An allocation cannot fail, so long work asks now and then whether it has outgrown the large
 * place; see base/allowance_check.h. */
bool allowance_is_spent(void);

int64_t allowance_large_bytes(void);
