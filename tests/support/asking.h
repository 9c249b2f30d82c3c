/* Questions asked the way the command line asks them, of files and stores in the fixture. */
#pragma once

#include "base/units.h"
#include "request/request.h"
#include "store/write.h"
#include "tests/support/profiles.h"
#include "tests/support/test.h"

/* 2026-01-01, a midnight. */
#define TEST_EPOCH_NS (1767225600 * SECOND_NS)

/* `words` are operands and --flag=value, between spaces. An operand that names a file in the
 * fixture's directory is that file, and the store is its history.db. */
MUST_USE struct error *try_asking(struct fixture *fixture, enum request_type type,
                                  const char *words, struct result *out);

/* The same for a question that must have an answer. */
PRINTF(3, 4)
struct result ask(struct fixture *fixture, enum request_type type, const char *format, ...);

/* Writes the profile as a pprof file. */
void fixture_save(struct fixture *fixture, const char *name, const struct profile *profile);

/* Writes a heap profile of "stack=MiB stack=MiB...", as in test_heap_add(). */
void fixture_save_heap(struct fixture *fixture, const char *name, const char *sites);

struct test_process {
    const char *service, *release, *instance;
    int64_t start_ns; /* after TEST_EPOCH_NS */
    int minute_count;
    const char *sites;    /* "stack=MiB", or "stack=MiB+MiB" for what it gains each minute */
    const char *label;    /* "key=value", or NULL */
    double live_heap_mib; /* its gauge, or 0 */
    const double *gauges; /* or all of them */
};

/* Stores a heap snapshot for each minute of the process's life. */
void fixture_run_process(struct fixture *fixture, struct test_process process);

/* Three of them, one after the other's start by a second. */
void fixture_run_replicas(struct fixture *fixture, struct test_process process);

/* NULL if there is none. */
const struct diff_row *find_row(const struct diff_result *diff, const char *name);

/* Whether one of the texts holds `part`. */
bool any_contains(const text_vector *texts, const char *part);
