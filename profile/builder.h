/* What every format's reader fills a profile through. It shares equal functions, frames and label
 * sets, and it is the one place that holds a profile to its limits and to the promises of
 * profile.h. A reader declares the metrics, then for each site pushes frames and adds the site. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "profile/likeness.h"
#include "profile/options.h"
#include "profile/profile.h"

struct builder {
    struct parse_options options; /* resolved */
    struct profile profile;
    enum likeness likeness; /* of the input, once its format is known */
    struct arena arena;     /* becomes the profile's */
    struct arena scratch;   /* ends with the parse */
    struct {
        uint32_t *items; /* room for MAX_STACK_DEPTH */
        size_t count;
    } stack;                               /* of the next site, leaf first */
    const char *drop_frames, *keep_frames; /* regular expressions, or NULL */

    VECTOR(struct metric) metrics;
    VECTOR(int64_t) values;
    struct builder_table {
        struct interner keys;
        index_vector indexes; /* in the stack table, by key */
    } functions, stand_ins, frames, label_sets, sites;
    struct interner label_texts; /* in `arena` */
    struct buffer key;
    size_t longest_text_bytes, charged_bytes;
};

/* `options` may be NULL. */
struct builder builder_new(const struct parse_options *options);

/* For SCOPED. */
void builder_release(struct builder *builder);

/* Fails with ERROR_TOO_LARGE unless the budget has room for `bytes` more. Adding a site checks
 * this; a loop that allocates without adding sites must call it. */
MUST_USE struct error *builder_afford(const struct builder *builder, size_t bytes);

/* The same, and the bytes stay counted although the builder's arenas do not hold them. */
MUST_USE struct error *builder_charge(struct builder *builder, size_t bytes);

/* Arithmetic on values, which fails with ERROR_TOO_LARGE instead of wrapping. */
MUST_USE struct error *value_multiply(int64_t a, int64_t b, int64_t *out);
MUST_USE struct error *value_from_double(double value, int64_t *out); /* towards zero */

/* For a file that holds more than one profile, and for one that was cut short. */
MUST_USE struct error *joined_profiles_error(void);
MUST_USE struct error *truncated_profile_error(const char *evidence);

/* Adds to the profile's warnings. */
PRINTF(2, 3) void builder_warn(struct builder *builder, const char *format, ...);

/* Lines of other text among a profile's, as `2>&1` saves them. {0} is none. */
struct stray_lines {
    size_t count, first_number;
    struct bytes first;
};
void stray_lines_add(struct stray_lines *strays, struct bytes line, size_t number);
void stray_lines_warn(const struct stray_lines *strays, struct builder *builder);

/* A copy that lives as long as the profile, with each NUL written as \x00. */
const char *builder_text(struct builder *builder, struct bytes text);

/* Adds a column, before the first site. The strings must live as long as the profile. */
MUST_USE struct error *builder_add_metric(struct builder *builder, const char *name,
                                          const char *unit);

/* Once the columns and the duration are known: guesses the kind and the temporalities, and makes
 * the last column the default. The strings must live as long as the profile. */
void builder_set_sampling(struct builder *builder, const char *period_type, const char *period_unit,
                          int64_t period);

/* These return an index in the stack table, and add to it only what is new. */
uint32_t builder_function(struct builder *builder, struct bytes name, struct bytes file,
                          int64_t start_line);
uint32_t builder_frame(struct builder *builder, struct frame frame);

const char *builder_frame_name(const struct builder *builder, uint32_t frame);

/* The function that stands in for a nameless frame in `mapping`, which may be NO_INDEX. */
uint32_t builder_stand_in(struct builder *builder, uint32_t mapping);
uint32_t builder_unnamed_frame(struct builder *builder, uint32_t mapping, uint64_t address);

/* Sorts and copies the labels and their strings. No labels give NO_INDEX. */
MUST_USE struct error *builder_label_set(struct builder *builder, struct label *labels,
                                         size_t count, uint32_t *out);

/* These fail with ERROR_TOO_LARGE past MAX_LABEL_COUNT and MAX_STACK_DEPTH. */
MUST_USE struct error *labels_check_count(size_t count);
MUST_USE struct error *stack_check_depth(size_t depth);

/* Appends a frame to `stack`, as the caller of the one before. */
MUST_USE struct error *builder_push(struct builder *builder, uint32_t frame);

/* Gives the site the frames in `stack`, and empties that. */
void builder_take_stack(struct builder *builder, struct site *site);

/* For a reader that knows how many sites there will be. */
MUST_USE struct error *builder_reserve_sites(struct builder *builder, size_t count);

/* Adds a site with a value for each metric. It takes the frames in `stack` and empties that. */
MUST_USE struct error *builder_add_site(struct builder *builder, const int64_t *values,
                                        uint32_t label_set, int64_t object_bytes);

/* The same for formats that list each sample: adds to an equal site if there is one. */
MUST_USE struct error *builder_merge_site(struct builder *builder, const int64_t *values,
                                          uint32_t label_set);

/* Checks what holds for the profile as a whole, once its reader is done. */
MUST_USE struct error *builder_check(struct builder *builder);

/* Moves the profile into `arena`. */
MUST_USE struct error *builder_finish(struct builder *builder, struct arena *arena,
                                      struct profile **out);
