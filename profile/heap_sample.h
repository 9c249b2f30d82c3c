/* Text heap profiles hold the objects that were sampled, where protobuf ones hold estimates. */
#pragma once

#include "profile/builder.h"
#include "profile/scanner.h"

struct heap_amount {
    int64_t objects, bytes;
};

struct heap_sample {
    struct heap_amount in_use, allocated;
};

/* Takes "OBJECTS: BYTES [OBJECTS: BYTES]". */
bool heap_sample_take(struct bytes *input, struct heap_sample *out);

/* Records that add up to less than this share of a header's total cannot all be there. Allocators
 * round, and go on allocating while they write. */
#define LEAST_LISTED_SHARE 0.9

/* What a sampled amount is multiplied by to estimate the whole. */
double heap_scale(struct heap_amount amount, int64_t period_bytes);

enum heap_columns {
    HEAP_COLUMNS_PLAIN,  /* objects, space */
    HEAP_COLUMNS_IN_USE, /* inuse_objects, inuse_space */
    HEAP_COLUMNS_ALL,    /* alloc_objects and alloc_space before those */
};

/* `period_bytes` is the mean distance between samples; 1 means that every object was recorded. */
MUST_USE struct error *heap_declare(struct builder *builder, enum heap_columns columns,
                                    int64_t period_bytes);

/* Scales the sample up to an estimate, and adds it as a site with the builder's stack. */
MUST_USE struct error *heap_add(struct builder *builder, struct heap_sample sample);
