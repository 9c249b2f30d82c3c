/* Content hashes: the names that functions, stacks, sites, sample types and instances have in every
 * store. They are stored and shipped, so nothing here may change what it computes. Each sort of
 * thing has its own seed, so one table can hold the hashes of all. */
#pragma once

#include "base/hash.h"
#include "profile/profile.h"

static inline uint64_t hash_join(uint64_t hash, uint64_t value)
{
    return hash_mix(hash_mix(hash) + value);
}

/* The hashes of a profile's stack table, by index. */
struct content_hashes {
    const struct stack_table *stack_table;
    uint64_t *functions, *frames, *label_sets;
    uint64_t *function_names;                  /* of a function without its first line */
    struct mapping *mappings;                  /* as stored: see content_mapping() */
    uint64_t *plain_mappings, *exact_mappings; /* without and with the build ID */
};

struct content_hashes content_hashes_of(struct arena *arena, const struct stack_table *stack_table);

/* What is kept of the mapping of a frame that has one: the file, and for an unnamed frame the build
 * ID too. Returns its hash. */
uint64_t content_mapping(const struct content_hashes *content, const struct frame *frame,
                         struct mapping *out);

/* Where an unnamed frame lies in its file, which is the same wherever the file was loaded. */
uint64_t content_file_offset(const struct content_hashes *content, const struct frame *frame);

uint64_t content_file_hash(const char *path);

/* The same for all stacks that differ only in their lines. */
uint64_t content_base_stack_hash(const struct content_hashes *content, const struct site *site);

uint64_t content_stack_hash(const struct content_hashes *content, const struct site *site);
uint64_t content_site_hash(const struct content_hashes *content, const struct site *site);

/* A snapshot's hash is the sum of these over its sites, however they are split or ordered. */
uint64_t content_values_hash(uint64_t site_hash, const int64_t *values, size_t count);

uint64_t content_sample_types_hash(const struct sample_types *sample_types);

/* `release_label` and `session` may be NULL. The order of the labels does not matter. */
uint64_t content_instance_hash(const char *service, const char *name, const char *release_label,
                               const char *session, struct label_set labels);
