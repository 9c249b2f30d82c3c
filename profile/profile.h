/* One profile in memory, whatever format it came in. Every index in it is in range, every string is
 * NUL-terminated and not NULL (a NUL in the input becomes the text \x00), and the absolute values
 * of a column add up to less than 2^63, so later code does not check again.
 *
 * Locations are flattened to frames, because inlining differs between builds. The stack table is
 * apart from the values so that the store can return many snapshots over one stack table. */
#pragma once

#include "base/vector.h"

struct function {
    const char *name; /* for a frame without one: "[base name of its mapping]" or "<unknown>" */
    const char *file;
    int64_t start_line;
};

struct mapping {
    const char *file, *build_id;
    uint64_t start, limit, offset;
};

struct frame {
    uint32_t function;
    uint32_t mapping; /* or NO_INDEX */
    int64_t line;
    uint64_t address; /* 0 if unknown; the store keeps it for unnamed frames only */
    bool is_inlined;  /* into the next frame towards the root */
    bool is_unnamed;  /* its function's name is a stand-in */
};

struct label {
    const char *key;
    const char *text; /* NULL for a number */
    int64_t number;
    const char *unit;
};

struct label_set {
    const struct label *items;
    size_t count;
};

/* What a value belongs to. One profile may list the same site more than once. */
struct site {
    const uint32_t *frames; /* leaf first */
    uint32_t depth;
    uint32_t label_set;   /* or NO_INDEX; never holds the numeric label `bytes` */
    int64_t object_bytes; /* that label, or 0 */
};

struct stack_table {
    VECTOR(struct function) functions;
    VECTOR(struct mapping) mappings; /* in a profile, the first is the main binary */
    VECTOR(struct frame) frames;
    VECTOR(struct label_set) label_sets;
    VECTOR(struct site) sites;
};

/* These numbers are stored. */
enum temporality {
    TEMPORALITY_LEVEL = 0,   /* true at one moment: inuse_space, goroutines */
    TEMPORALITY_COUNTER = 1, /* since the process began: alloc_space, mutex delay */
    TEMPORALITY_DELTA = 2,   /* over the profile's duration: CPU time, pushed allocations */
};

struct metric {
    const char *name, *unit;
    enum temporality temporality;
};

/* The columns of a profile and how they were sampled. */
struct sample_types {
    const char *kind; /* "heap", "goroutine", "cpu", "mutex", "block" or another name */
    struct metric *metrics;
    size_t metric_count;   /* at least 1 */
    size_t default_metric; /* the profile's own default; see sample_types_preferred_metric() */
    const char *period_type, *period_unit;
    int64_t period;
};

/* A parser guesses the kind and the temporalities from the columns and the duration. A transport
 * that knows better (a scrape of /block, a push of allocation deltas) overwrites them. */
struct profile {
    struct stack_table stack_table;
    struct sample_types sample_types;
    int64_t *values;                   /* a row of sample_types.metric_count for each site */
    int64_t time_unix_ns, duration_ns; /* 0 if unknown */
    text_vector warnings; /* about the file, for whoever gave it; they are not stored */
};

/* The column's position, or NO_INDEX. Without one of that name, it is the only one that spells it
 * another way, or a lone count of samples whose period is of it. */
uint32_t sample_types_find_metric(const struct sample_types *sample_types, const char *name);

/* inuse_space if there is one, else the default. */
uint32_t sample_types_preferred_metric(const struct sample_types *sample_types);
