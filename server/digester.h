/* The thread that keeps a running collector's digests up to date. */
#pragma once

#include "base/common.h"

struct digester;

/* `location` must outlive it. */
struct digester *digester_start(const char *location, int64_t first_wait_ns);

/* Sets *digester to NULL, and accepts that. */
void digester_stop(struct digester **digester);
