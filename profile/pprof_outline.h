/* The first pass over a pprof file: where its tables are, and its plain numbers. Fields come in any
 * order, so the reader takes the tables from here in the order in which they refer to each other.
 */
#pragma once

#include "base/error.h"
#include "profile/wire.h"

/* The fields of Profile in proto/profile.proto. */
enum pprof_field {
    PPROF_SAMPLE_TYPE = 1,
    PPROF_SAMPLE,
    PPROF_MAPPING,
    PPROF_LOCATION,
    PPROF_FUNCTION,
    PPROF_STRING,
    PPROF_DROP_FRAMES,
    PPROF_KEEP_FRAMES,
    PPROF_TIME,
    PPROF_DURATION,
    PPROF_PERIOD_TYPE,
    PPROF_PERIOD,
    PPROF_COMMENT,
    PPROF_DEFAULT_TYPE,
    PPROF_FIELD_END,
};

struct pprof_outline {
    struct pprof_extent {
        struct bytes bytes; /* from the field's first occurrence to the end of its last */
        size_t count;
        int64_t value; /* of a number */
    } fields[PPROF_FIELD_END];
};

/* Whether the input starts as a pprof file does. Text can, by chance, but not for long. */
bool pprof_has_framing(struct bytes input);

/* Whether its first fields are all whole and pprof's own, which is not so by chance. */
bool pprof_begins_clearly(struct bytes input);

/* *out points into `input`. Fails with ERROR_BAD_INPUT. */
MUST_USE struct error *pprof_outline_read(struct bytes input, struct pprof_outline *out);

/* Takes the next occurrence of a field from a copy of its extent's bytes. */
bool pprof_take(struct bytes *rest, enum pprof_field number, struct wire_field *out);
