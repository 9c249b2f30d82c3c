/* The thread that keeps a running collector's digests up to date. */
#pragma once

struct digester;

/* `location` must outlive it. */
struct digester *digester_start(const char *location);

/* Sets *digester to NULL, and accepts that. */
void digester_stop(struct digester **digester);
