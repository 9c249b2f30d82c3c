/* Dividing an instance's snapshots into processes again, when a late one shows that a restart came
 * earlier than it seemed, or at all.
 *
 * The rule reads the snapshots of every kind in order of time, and begins a process at the first
 * moment that cannot belong to the one before. It needs only the counter change and the identity
 * that each snapshot keeps, so its outcome does not depend on the order in which they arrived. */
#pragma once

#include "store/sqlite/sqlite_store.h"

/* Applies the rule from `from_unix_ns` on, which is the first moment of a process. A snapshot with
 * series 0 gets its place. Those up to `settled_unix_ns` keep theirs. */
MUST_USE struct error *instance_reassign_processes(struct sqlite_store *db, int64_t instance,
                                                   int64_t from_unix_ns, int64_t settled_unix_ns);
