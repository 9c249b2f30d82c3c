#include "profile/builder.h"

#include "base/text.h"
#include "profile/sample_types.h"
#include "profile/scanner.h"

struct builder builder_new(const struct parse_options *options)
{
    return (struct builder){
        .options = parse_options_resolve(options),
        .stack.items = memory_resize(NULL, MAX_STACK_DEPTH * sizeof(uint32_t)),
    };
}

void builder_release(struct builder *builder)
{
    free(builder->stack.items);
    arena_release(&builder->arena);
    arena_release(&builder->scratch);
    buffer_release(&builder->key);
}

struct error *builder_afford(const struct builder *builder, size_t bytes)
{
    size_t budget = (size_t)builder->options.max_memory_bytes;
    size_t held = builder->arena.held_bytes + builder->scratch.held_bytes + builder->charged_bytes;
    if (held > budget || bytes > budget - held)
        return size_limit_error("reading the profile takes more memory than",
                                builder->options.max_memory_bytes, "max-profile-memory");
    if (builder->longest_text_bytes > MAX_TEXT_BYTES)
        return error_new(ERROR_TOO_LARGE, "a name or label is longer than the limit of %d bytes",
                         MAX_TEXT_BYTES);
    return NULL;
}

struct error *builder_charge(struct builder *builder, size_t bytes)
{
    builder->charged_bytes += bytes;
    return builder_afford(builder, 0);
}

static struct error *overflow_error(void)
{
    return error_new(ERROR_TOO_LARGE, "a value overflows the limit of 2^63 - 1");
}

struct error *value_multiply(int64_t a, int64_t b, int64_t *out)
{
    return __builtin_mul_overflow(a, b, out) ? overflow_error() : NULL;
}

struct error *value_from_double(double value, int64_t *out)
{
    if (!(value > -0x1p63 && value < 0x1p63))
        return overflow_error();
    *out = (int64_t)value;
    return NULL;
}

struct error *joined_profiles_error(void)
{
    return error_new(ERROR_BAD_INPUT,
                     "several profiles are concatenated here; keep each in its own file");
}

struct error *truncated_profile_error(const char *evidence)
{
    return error_new(ERROR_BAD_INPUT, "the profile is truncated: %s", evidence);
}

void builder_warn(struct builder *builder, const char *format, ...)
{
    SCOPED(buffer_release) struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    VECTOR_PUSH(&builder->arena, &builder->profile.warnings,
                arena_text(&builder->arena, buffer_text(&text)));
}

void stray_lines_add(struct stray_lines *strays, struct bytes line, size_t number)
{
    if (!strays->count++)
        *strays = (struct stray_lines){1, number, bytes_trim(line)};
}

void stray_lines_warn(const struct stray_lines *strays, struct builder *builder)
{
    enum { QUOTED_BYTES = 80 };
    if (strays->count)
        builder_warn(builder, "passed over %zu line%s of other text, from line %zu: \"%.*s\"",
                     strays->count, text_plural(strays->count), strays->first_number,
                     (int)MIN(strays->first.size, QUOTED_BYTES), strays->first.data);
}

const char *builder_text(struct builder *builder, struct bytes text)
{
    builder->longest_text_bytes = MAX(builder->longest_text_bytes, text.size);
    if (!text.size || text.size > MAX_TEXT_BYTES)
        return "";
    if (!memchr(text.data, '\0', text.size))
        return bytes_text(&builder->arena, text);
    SCOPED(buffer_release) struct buffer escaped = {0};
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i])
            buffer_add(&escaped, &text.data[i], 1);
        else
            buffer_add_text(&escaped, "\\x00");
    }
    return arena_text(&builder->arena, escaped.data);
}

struct error *builder_add_metric(struct builder *builder, const char *name, const char *unit)
{
    if (builder->metrics.count == MAX_METRIC_COUNT)
        return error_new(ERROR_TOO_LARGE, "the profile has more sample types than the limit of %d",
                         MAX_METRIC_COUNT);
    VECTOR_PUSH(&builder->arena, &builder->metrics, (struct metric){.name = name, .unit = unit});
    builder->profile.sample_types.metrics = builder->metrics.items;
    builder->profile.sample_types.metric_count = builder->metrics.count;
    return NULL;
}

void builder_set_sampling(struct builder *builder, const char *period_type, const char *period_unit,
                          int64_t period)
{
    struct sample_types *sample_types = &builder->profile.sample_types;
    sample_types->period_type = period_type;
    sample_types->period_unit = period_unit;
    sample_types->period = period;
    sample_types->default_metric = sample_types->metric_count - 1;
    sample_types_guess(sample_types, builder->profile.duration_ns);
}

/* The index that `key` has in the table. A new key gets `next_index`. */
static uint32_t table_index(struct builder *builder, struct builder_table *table, struct bytes key,
                            size_t next_index)
{
    uint32_t number = interner_add(&builder->scratch, &table->keys, key.data, key.size);
    if (number == table->indexes.count)
        VECTOR_PUSH(&builder->scratch, &table->indexes, (uint32_t)next_index);
    return table->indexes.items[number];
}

/* Overlong text is cut here, and refused by the next builder_afford(). */
static void key_add_bytes(struct buffer *key, struct bytes text)
{
    buffer_add(key, &text.size, sizeof text.size);
    buffer_add(key, text.data, MIN(text.size, MAX_TEXT_BYTES));
}

uint32_t builder_function(struct builder *builder, struct bytes name, struct bytes file,
                          int64_t start_line)
{
    struct stack_table *stack_table = &builder->profile.stack_table;
    buffer_truncate(&builder->key, 0);
    buffer_add(&builder->key, &start_line, sizeof start_line);
    key_add_bytes(&builder->key, name);
    key_add_bytes(&builder->key, file);
    uint32_t index = table_index(builder, &builder->functions, buffer_bytes(&builder->key),
                                 stack_table->functions.count);
    if (index == stack_table->functions.count)
        VECTOR_PUSH(&builder->arena, &stack_table->functions,
                    (struct function){builder_text(builder, name), builder_text(builder, file),
                                      start_line});
    return index;
}

uint32_t builder_frame(struct builder *builder, struct frame frame)
{
    struct stack_table *stack_table = &builder->profile.stack_table;
    const uint64_t key[] = {(uint64_t)frame.function << 32 | frame.mapping, (uint64_t)frame.line,
                            frame.address, (uint64_t)frame.is_inlined << 1 | frame.is_unnamed};
    uint32_t index =
        table_index(builder, &builder->frames, (struct bytes){(const uint8_t *)key, sizeof key},
                    stack_table->frames.count);
    if (index == stack_table->frames.count)
        VECTOR_PUSH(&builder->arena, &stack_table->frames, frame);
    return index;
}

const char *builder_frame_name(const struct builder *builder, uint32_t frame)
{
    const struct stack_table *stack_table = &builder->profile.stack_table;
    return stack_table->functions.items[stack_table->frames.items[frame].function].name;
}

uint32_t builder_stand_in(struct builder *builder, uint32_t mapping)
{
    struct builder_table *table = &builder->stand_ins;
    const struct stack_table *stack_table = &builder->profile.stack_table;
    size_t known_count = table->indexes.count;
    uint32_t number = interner_add(&builder->scratch, &table->keys, &mapping, sizeof mapping);
    if (number == known_count) {
        const char *file = mapping == NO_INDEX ? "" : stack_table->mappings.items[mapping].file;
        builder->charged_bytes += strlen(file);
        const char *name =
            *file ? arena_printf(&builder->scratch, "[%s]", text_base_name(file)) : "<unknown>";
        uint32_t function = builder_function(builder, bytes_of(name), bytes_of(""), 0);
        VECTOR_PUSH(&builder->scratch, &table->indexes, function);
    }
    return table->indexes.items[number];
}

uint32_t builder_unnamed_frame(struct builder *builder, uint32_t mapping, uint64_t address)
{
    return builder_frame(builder, (struct frame){.function = builder_stand_in(builder, mapping),
                                                 .mapping = mapping,
                                                 .address = address,
                                                 .is_unnamed = true});
}

static int compare_labels(const void *first, const void *second)
{
    const struct label *a = first, *b = second;
    int order = strcmp(a->key, b->key);
    if (!order)
        order = a->text && b->text ? strcmp(a->text, b->text) : COMPARE(!a->text, !b->text);
    if (!order)
        order = COMPARE(a->number, b->number);
    return order ? order : strcmp(a->unit, b->unit);
}

/* Label sets repeat a few strings, which are kept once. */
static const char *label_text(struct builder *builder, const char *text, uint64_t *number)
{
    size_t length = strlen(text);
    builder->longest_text_bytes = MAX(builder->longest_text_bytes, length);
    builder->charged_bytes += length;
    *number = interner_add_text(&builder->arena, &builder->label_texts, text);
    return interner_text(&builder->label_texts, (uint32_t)*number);
}

struct error *builder_label_set(struct builder *builder, struct label *labels, size_t count,
                                uint32_t *out)
{
    struct stack_table *stack_table = &builder->profile.stack_table;
    *out = NO_INDEX;
    if (!count)
        return NULL;
    qsort(labels, count, sizeof *labels, compare_labels);
    buffer_truncate(&builder->key, 0);
    for (struct label *label = labels; label < labels + count; label++) {
        uint64_t key[] = {0, NO_INDEX, 0, (uint64_t)label->number};
        label->key = label_text(builder, label->key, &key[0]);
        label->text = label->text ? label_text(builder, label->text, &key[1]) : NULL;
        label->unit = label_text(builder, label->unit, &key[2]);
        buffer_add(&builder->key, key, sizeof key);
        TRY(builder_afford(builder, 0));
    }
    *out = table_index(builder, &builder->label_sets, buffer_bytes(&builder->key),
                       stack_table->label_sets.count);
    if (*out == stack_table->label_sets.count)
        VECTOR_PUSH(
            &builder->arena, &stack_table->label_sets,
            (struct label_set){arena_copy(&builder->arena, labels, count * sizeof *labels), count});
    return NULL;
}

struct error *labels_check_count(size_t count)
{
    if (count <= MAX_LABEL_COUNT)
        return NULL;
    return error_new(ERROR_TOO_LARGE, "a sample has more labels than the limit of %d",
                     MAX_LABEL_COUNT);
}

struct error *stack_check_depth(size_t depth)
{
    if (depth <= MAX_STACK_DEPTH)
        return NULL;
    return error_new(ERROR_TOO_LARGE, "a stack is deeper than the limit of %d frames",
                     MAX_STACK_DEPTH);
}

struct error *builder_push(struct builder *builder, uint32_t frame)
{
    TRY(stack_check_depth(builder->stack.count + 1));
    builder->stack.items[builder->stack.count++] = frame;
    return builder_afford(builder, 0);
}

void builder_take_stack(struct builder *builder, struct site *site)
{
    site->depth = (uint32_t)builder->stack.count;
    site->frames =
        arena_copy(&builder->arena, builder->stack.items, site->depth * sizeof *site->frames);
    builder->stack.count = 0;
}

struct error *builder_reserve_sites(struct builder *builder, size_t count)
{
    size_t metric_count = builder->metrics.count;
    TRY(builder_afford(builder, count * (sizeof(struct site) + metric_count * sizeof(int64_t))));
    VECTOR_RESERVE(&builder->arena, &builder->profile.stack_table.sites, count);
    VECTOR_RESERVE(&builder->arena, &builder->values, count * metric_count);
    return NULL;
}

struct error *builder_add_site(struct builder *builder, const int64_t *values, uint32_t label_set,
                               int64_t object_bytes)
{
    size_t metric_count = builder->metrics.count;
    struct site site = {.label_set = label_set, .object_bytes = MAX(object_bytes, 0)};
    builder_take_stack(builder, &site);
    VECTOR_PUSH(&builder->arena, &builder->profile.stack_table.sites, site);
    VECTOR_RESERVE(&builder->arena, &builder->values, builder->values.count + metric_count);
    for (size_t i = 0; i < metric_count; i++)
        builder->values.items[builder->values.count++] = values[i];
    return builder_afford(builder, 0);
}

struct error *builder_merge_site(struct builder *builder, const int64_t *values, uint32_t label_set)
{
    size_t site_count = builder->profile.stack_table.sites.count;
    buffer_truncate(&builder->key, 0);
    buffer_add(&builder->key, &label_set, sizeof label_set);
    buffer_add(&builder->key, builder->stack.items, builder->stack.count * sizeof(uint32_t));
    size_t site = table_index(builder, &builder->sites, buffer_bytes(&builder->key), site_count);
    if (site == site_count)
        return builder_add_site(builder, values, label_set, 0);
    builder->stack.count = 0;
    int64_t *sums = builder->values.items + site * builder->metrics.count;
    for (size_t i = 0; i < builder->metrics.count; i++)
        if (__builtin_add_overflow(sums[i], values[i], &sums[i]))
            return overflow_error();
    return NULL;
}

static struct error *column_check_sum(const struct builder *builder, size_t column)
{
    uint64_t sum = 0;
    for (size_t i = column; i < builder->values.count; i += builder->metrics.count) {
        int64_t value = builder->values.items[i];
        sum += value < 0 ? -(uint64_t)value : (uint64_t)value;
        if (sum > INT64_MAX)
            return error_new(ERROR_TOO_LARGE,
                             "the values of %s overflow: their sum passes the limit of 2^63 - 1",
                             builder->metrics.items[column].name);
    }
    return NULL;
}

/* Records can share one long string, which is cheap here but not for those who store or print each
 * record. So every use is charged. */
struct error *builder_check(struct builder *builder)
{
    const struct stack_table *stack_table = &builder->profile.stack_table;
    for (size_t i = 0; i < stack_table->functions.count; i++) {
        const struct function *function = &stack_table->functions.items[i];
        TRY(builder_charge(builder, strlen(function->name) + strlen(function->file)));
    }
    for (size_t i = 0; i < stack_table->mappings.count; i++) {
        const struct mapping *mapping = &stack_table->mappings.items[i];
        TRY(builder_charge(builder, strlen(mapping->file) + strlen(mapping->build_id)));
    }
    for (size_t column = 0; column < builder->metrics.count; column++)
        TRY(column_check_sum(builder, column));
    return NULL;
}

struct error *builder_finish(struct builder *builder, struct arena *arena, struct profile **out)
{
    TRY(builder_afford(builder, 0));
    VECTOR_RESERVE(&builder->arena, &builder->values, 1);
    builder->profile.values = builder->values.items;
    *out = arena_copy(&builder->arena, &builder->profile, sizeof builder->profile);
    arena_adopt(arena, &builder->arena);
    return NULL;
}
