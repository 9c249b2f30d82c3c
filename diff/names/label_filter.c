#include "diff/names/label_filter.h"

#include "base/regex.h"
#include "base/text.h"
#include "base/units.h"
#include "diff/profile_unit.h"

#include <ctype.h>
#include <math.h>

struct label_filter {
    const char *key; /* or NULL */
    bool is_range;
    enum dimension dimension;
    double low, high; /* in bytes or nanoseconds */
    VECTOR(struct regex *) patterns;
};

/* Reads "4kb" if it is there, and says whether it was. */
static bool read_bound(const char **cursor, struct label_filter *filter, double *out)
{
    char *end;
    double number = (double)strtoll(*cursor, &end, 10);
    if (end == *cursor)
        return false;
    size_t length = 0;
    while (isalpha((unsigned char)end[length]))
        length++;
    struct profile_unit unit = profile_unit_find(end, length);
    if (unit.dimension != DIMENSION_NONE)
        filter->dimension = unit.dimension;
    *out = number * unit.scale;
    *cursor = end + length;
    return true;
}

static bool read_range(const char *text, struct label_filter *filter)
{
    filter->low = -INFINITY;
    filter->high = INFINITY;
    bool has_bound = read_bound(&text, filter, &filter->low);
    if (*text == ':') {
        text++;
        has_bound |= read_bound(&text, filter, &filter->high);
    } else {
        filter->high = filter->low;
    }
    return has_bound && !*text;
}

struct error *label_filter_compile(struct arena *arena, const char *text, struct label_filter **out)
{
    *out = NULL;
    if (!text)
        return NULL;
    struct label_filter *filter = ARENA_NEW(arena, struct label_filter);
    const char *equals = strchr(text, '=');
    if (equals) {
        filter->key = equals > text ? arena_text_part(arena, text, (size_t)(equals - text)) : NULL;
        text = equals + 1;
    }
    filter->is_range = read_range(text, filter);
    text_vector patterns = filter->is_range ? (text_vector){0} : text_split(arena, text, ',');
    for (size_t i = 0; i < patterns.count; i++) {
        struct regex *pattern;
        TRY(regex_compile(arena, patterns.items[i], REGEX_ANYWHERE, &pattern));
        VECTOR_PUSH(arena, &filter->patterns, pattern);
    }
    *out = filter;
    return NULL;
}

static bool is_in_range(const struct label_filter *filter, const struct label *label)
{
    if (label->text || (filter->key && !text_equal(filter->key, label->key)))
        return false;
    const char *name = text_is_empty(label->unit) ? label->key : label->unit;
    if (text_equal(name, "request") || text_equal(name, "alignment"))
        name = "bytes";
    struct profile_unit unit = profile_unit_find(name, strlen(name));
    if (filter->dimension != DIMENSION_NONE && filter->dimension != unit.dimension)
        return false;
    double value = (double)label->number * (filter->dimension == DIMENSION_NONE ? 1 : unit.scale);
    return value >= filter->low && value <= filter->high;
}

static bool pattern_matches(const struct label_filter *filter, struct regex *pattern,
                            struct label_set labels)
{
    SCOPED(buffer_release) struct buffer text = {0};
    for (size_t i = 0; i < labels.count; i++) {
        const struct label *label = &labels.items[i];
        if (!label->text || (filter->key && !text_equal(filter->key, label->key)))
            continue;
        buffer_truncate(&text, 0);
        if (!filter->key)
            buffer_printf(&text, "%s:", label->key);
        buffer_add_text(&text, label->text);
        if (regex_matches(pattern, buffer_text(&text)))
            return true;
    }
    return false;
}

bool label_filter_matches(struct label_filter *filter, const struct stack_table *stack_table,
                          const struct site *site)
{
    struct label_set labels = site->label_set == NO_INDEX
                                  ? (struct label_set){0}
                                  : stack_table->label_sets.items[site->label_set];
    if (filter->is_range) {
        for (size_t i = 0; i < labels.count; i++)
            if (is_in_range(filter, &labels.items[i]))
                return true;
        return site->object_bytes &&
               is_in_range(filter, &(struct label){.key = "bytes", .number = site->object_bytes});
    }
    size_t match_count = 0;
    for (size_t i = 0; i < filter->patterns.count; i++)
        match_count += pattern_matches(filter, filter->patterns.items[i], labels);
    return filter->key ? match_count > 0 : match_count == filter->patterns.count;
}

struct error *label_filter_check(const struct label_filter *filter)
{
    for (size_t i = 0; filter && i < filter->patterns.count; i++)
        TRY(regex_check(filter->patterns.items[i]));
    return NULL;
}
