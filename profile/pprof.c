/* Reads pprof protobuf. The file's functions and mappings keep their positions in the stack table,
 * and the frames of a location are consecutive, so a sample needs no hashing in the usual case. */
#include "profile/formats.h"

#include "base/text.h"
#include "profile/id_table.h"
#include "profile/pprof_outline.h"
#include "profile/sample_types.h"
#include "profile/unpacker.h"
#include "proto/profile.pb-c.h"

#include <inttypes.h>

/* No real record comes near this, and unpacking one takes up to 60 times its size. */
enum { MAX_RECORD_BYTES = 1 << 20 };

struct reader {
    struct builder *builder;
    struct stack_table *stack_table;
    struct pprof_outline outline;
    struct unpacker unpacker, label_unpacker;
    text_vector strings;
    struct id_table mappings, functions, locations;
    size_t zero_id_count;      /* of functions */
    index_vector first_frames; /* of each location, and one more */
    struct interner encoded_labels;
    VECTOR(struct site) labelled; /* the label_set and object_bytes of each of encoded_labels */
    struct buffer key;
    size_t comment_count;
};

typedef struct error *record_reader(struct reader *reader, const void *message);

static void reader_release(struct reader *reader)
{
    unpacker_release(&reader->unpacker);
    unpacker_release(&reader->label_unpacker);
    buffer_release(&reader->key);
}

static struct error *string_at(const struct reader *reader, int64_t index, const char **out)
{
    if ((uint64_t)index >= reader->strings.count)
        return error_new(ERROR_BAD_INPUT, "string %" PRId64 " is not in the string table", index);
    *out = reader->strings.items[index];
    return NULL;
}

static struct error *read_strings(struct reader *reader)
{
    struct pprof_extent extent = reader->outline.fields[PPROF_STRING];
    if (!extent.count)
        return error_new(ERROR_BAD_INPUT, "the string table is missing; is the file truncated?");
    TRY(builder_afford(reader->builder, extent.count * sizeof(char *)));
    VECTOR_RESERVE(&reader->builder->scratch, &reader->strings, extent.count);
    for (struct wire_field field; pprof_take(&extent.bytes, PPROF_STRING, &field);) {
        reader->strings.items[reader->strings.count++] =
            builder_text(reader->builder, field.content);
        TRY(builder_afford(reader->builder, 0));
    }
    if (*reader->strings.items[0])
        return error_new(ERROR_BAD_INPUT, "the first string of the string table is not empty");
    return NULL;
}

static struct error *read_table(struct reader *reader, enum pprof_field number, const char *what,
                                const ProtobufCMessageDescriptor *descriptor, record_reader *read)
{
    struct bytes rest = reader->outline.fields[number].bytes;
    struct wire_field field;
    for (size_t position = 1; pprof_take(&rest, number, &field); position++) {
        if (field.content.size > MAX_RECORD_BYTES)
            return error_new(ERROR_TOO_LARGE,
                             "%s %zu is larger than the limit of %d bytes for one record", what,
                             position, MAX_RECORD_BYTES);
        const void *message = unpacker_unpack(&reader->unpacker, descriptor, field.content);
        if (!message)
            return error_new(ERROR_BAD_INPUT, "%s %zu is corrupt", what, position);
        TRY_WRAP(read(reader, message), "%s %zu", what, position);
    }
    return NULL;
}

static struct error *add_id(struct reader *reader, struct id_table *table, uint64_t id)
{
    if (!id_table_add(&reader->builder->scratch, table, id))
        return error_new(ERROR_BAD_INPUT, "duplicate id %" PRIu64, id);
    return builder_afford(reader->builder, 0);
}

static struct error *read_sample_type(struct reader *reader, const void *message)
{
    const Pprof__ValueType *type = message;
    const char *name = "", *unit = "";
    TRY(string_at(reader, type->type, &name));
    TRY(string_at(reader, type->unit, &unit));
    return builder_add_metric(reader->builder, name, unit);
}

static struct error *read_period_type(struct reader *reader, const void *message)
{
    const Pprof__ValueType *type = message;
    struct sample_types *sample_types = &reader->builder->profile.sample_types;
    TRY(string_at(reader, type->type, &sample_types->period_type));
    return string_at(reader, type->unit, &sample_types->period_unit);
}

static struct error *read_mapping(struct reader *reader, const void *message)
{
    const Pprof__Mapping *record = message;
    struct mapping mapping = {.start = record->memory_start,
                              .limit = record->memory_limit,
                              .offset = record->file_offset};
    TRY(string_at(reader, record->filename, &mapping.file));
    TRY(string_at(reader, record->build_id, &mapping.build_id));
    VECTOR_PUSH(&reader->builder->arena, &reader->stack_table->mappings, mapping);
    return add_id(reader, &reader->mappings, record->id);
}

static struct error *read_function(struct reader *reader, const void *message)
{
    const Pprof__Function *record = message;
    struct function function = {.name = "", .start_line = record->start_line};
    const char *system_name = "";
    TRY(string_at(reader, record->name, &function.name));
    TRY(string_at(reader, record->system_name, &system_name));
    TRY(string_at(reader, record->filename, &function.file));
    if (!*function.name)
        function.name = system_name;
    VECTOR_PUSH(&reader->builder->arena, &reader->stack_table->functions, function);

    /* Some .NET profilers give every function the id 0, and refer to them by position. */
    reader->zero_id_count += !record->id;
    if (reader->zero_id_count > 1 && reader->zero_id_count == reader->stack_table->functions.count)
        return builder_afford(reader->builder, 0);
    return add_id(reader, &reader->functions, record->id);
}

static struct error *function_find(const struct reader *reader, uint64_t id, uint32_t *out)
{
    size_t count = reader->outline.fields[PPROF_FUNCTION].count;
    if (reader->zero_id_count == count && id - 1 < count)
        *out = (uint32_t)(id - 1);
    else
        *out = id_table_find(&reader->functions, id);
    if (*out == NO_INDEX)
        return error_new(ERROR_BAD_INPUT, "function %" PRIu64 " is not in the profile", id);
    return NULL;
}

static struct error *read_location(struct reader *reader, const void *message)
{
    const Pprof__Location *record = message;
    struct builder *builder = reader->builder;
    uint32_t mapping = id_table_find(&reader->mappings, record->mapping_id);
    for (size_t i = 0; i < MAX(record->n_line, 1); i++) {
        struct frame frame = {.mapping = mapping,
                              .address = record->address,
                              .is_inlined = i + 1 < record->n_line,
                              .is_unnamed = true};
        if (record->n_line) {
            TRY(function_find(reader, record->line[i]->function_id, &frame.function));
            frame.line = record->line[i]->line;
            frame.is_unnamed = !*reader->stack_table->functions.items[frame.function].name;
        }
        if (frame.is_unnamed)
            frame.function = builder_stand_in(builder, mapping);
        VECTOR_PUSH(&builder->arena, &reader->stack_table->frames, frame);
    }
    VECTOR_PUSH(&builder->scratch, &reader->first_frames,
                (uint32_t)reader->stack_table->frames.count);
    return add_id(reader, &reader->locations, record->id);
}

static struct error *decode_labels(struct reader *reader, const Pprof__Sample *sample,
                                   struct site *out)
{
    struct label labels[MAX_LABEL_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < sample->n_label; i++) {
        const Pprof__Label *record =
            unpacker_unpack(&reader->label_unpacker, &pprof__label__descriptor,
                            (struct bytes){sample->label[i].data, sample->label[i].len});
        if (!record)
            return error_new(ERROR_BAD_INPUT, "a label is corrupt");
        struct label label = {.key = "", .number = record->str ? 0 : record->num, .unit = ""};
        TRY(string_at(reader, record->key, &label.key));
        if (record->str)
            TRY(string_at(reader, record->str, &label.text));
        else
            TRY(string_at(reader, record->num_unit, &label.unit));
        if (!label.text && text_equal(label.key, "bytes"))
            out->object_bytes = label.number;
        else if (record->str || record->num || record->num_unit)
            labels[count++] = label;
    }
    return builder_label_set(reader->builder, labels, count, &out->label_set);
}

/* Most samples repeat the labels of an earlier one, byte for byte. */
static struct error *read_labels(struct reader *reader, const Pprof__Sample *sample,
                                 struct site *out)
{
    TRY(labels_check_count(sample->n_label));
    buffer_truncate(&reader->key, 0);
    for (size_t i = 0; i < sample->n_label; i++) {
        buffer_add(&reader->key, &sample->label[i].len, sizeof sample->label[i].len);
        buffer_add(&reader->key, sample->label[i].data, sample->label[i].len);
    }
    struct arena *scratch = &reader->builder->scratch;
    uint32_t index =
        interner_add(scratch, &reader->encoded_labels, reader->key.data, reader->key.size);
    if (index == reader->labelled.count) {
        TRY(decode_labels(reader, sample, out));
        VECTOR_PUSH(scratch, &reader->labelled, *out);
    }
    *out = reader->labelled.items[index];
    return NULL;
}

static struct error *read_stack(struct reader *reader, const Pprof__Sample *sample)
{
    uint32_t *stack = reader->builder->stack.items;
    const uint32_t *first_frames = reader->first_frames.items;
    size_t depth = 0;
    for (size_t i = 0; i < sample->n_location_id; i++) {
        uint32_t location = id_table_find(&reader->locations, sample->location_id[i]);
        if (location == NO_INDEX)
            return error_new(ERROR_BAD_INPUT, "location %" PRIu64 " is not in the profile",
                             sample->location_id[i]);
        uint32_t frame = first_frames[location], end = first_frames[location + 1];
        if (depth + (end - frame) > MAX_STACK_DEPTH)
            return stack_check_depth(depth + (end - frame));
        do
            stack[depth++] = frame++;
        while (frame < end);
    }
    reader->builder->stack.count = depth;
    return NULL;
}

static struct error *read_sample(struct reader *reader, const void *message)
{
    const Pprof__Sample *sample = message;
    size_t metric_count = reader->builder->metrics.count;
    if (sample->n_value != metric_count)
        return error_new(ERROR_BAD_INPUT, "it has %zu value%s for %zu sample type%s",
                         sample->n_value, text_plural(sample->n_value), metric_count,
                         text_plural(metric_count));
    struct site site = {.label_set = NO_INDEX};
    if (sample->n_label)
        TRY(read_labels(reader, sample, &site));
    TRY(read_stack(reader, sample));
    return builder_add_site(reader->builder, sample->value, site.label_set, site.object_bytes);
}

static struct error *read_comment(struct reader *reader, uint64_t index)
{
    const char *comment = "";
    if (reader->comment_count++ > MAX_METRIC_COUNT)
        return NULL; /* profile_write() makes no more than that */
    TRY_WRAP(string_at(reader, (int64_t)index, &comment), "comment");
    sample_types_correct(&reader->builder->profile.sample_types, comment);
    return NULL;
}

static struct error *read_comments(struct reader *reader)
{
    struct bytes rest = reader->outline.fields[PPROF_COMMENT].bytes;
    for (struct wire_field field; pprof_take(&rest, PPROF_COMMENT, &field);) {
        if (field.type == PROTOBUF_C_WIRE_TYPE_VARINT)
            TRY(read_comment(reader, field.value));
        for (uint64_t index; wire_take_varint(&field.content, &index) == WIRE_OK;)
            TRY(read_comment(reader, index));
    }
    return NULL;
}

static struct error *read_sample_types(struct reader *reader)
{
    struct builder *builder = reader->builder;
    const struct pprof_extent *fields = reader->outline.fields;
    struct sample_types *sample_types = &builder->profile.sample_types;
    TRY(read_table(reader, PPROF_SAMPLE_TYPE, "sample type", &pprof__value_type__descriptor,
                   read_sample_type));
    if (!sample_types->metric_count)
        return error_new(ERROR_BAD_INPUT, "the profile has no sample types");
    builder->profile.time_unix_ns = MAX(fields[PPROF_TIME].value, 0);
    builder->profile.duration_ns = MAX(fields[PPROF_DURATION].value, 0);
    builder_set_sampling(builder, "", "", MAX(fields[PPROF_PERIOD].value, 0));
    TRY(read_table(reader, PPROF_PERIOD_TYPE, "period type", &pprof__value_type__descriptor,
                   read_period_type));

    const char *default_name = "";
    TRY(string_at(reader, fields[PPROF_DEFAULT_TYPE].value, &default_name));
    if (*default_name && sample_types_find_metric(sample_types, default_name) != NO_INDEX)
        sample_types->default_metric = sample_types_find_metric(sample_types, default_name);
    TRY(string_at(reader, fields[PPROF_DROP_FRAMES].value, &builder->drop_frames));
    TRY(string_at(reader, fields[PPROF_KEEP_FRAMES].value, &builder->keep_frames));
    return read_comments(reader);
}

static struct error *pprof_read(struct builder *builder, struct bytes input)
{
    SCOPED(reader_release)
    struct reader reader = {.builder = builder, .stack_table = &builder->profile.stack_table};
    TRY(pprof_outline_read(input, &reader.outline));
    TRY(read_strings(&reader));
    TRY(read_sample_types(&reader));
    TRY(read_table(&reader, PPROF_MAPPING, "mapping", &pprof__mapping__descriptor, read_mapping));
    TRY(read_table(&reader, PPROF_FUNCTION, "function", &pprof__function__descriptor,
                   read_function));
    VECTOR_PUSH(&builder->scratch, &reader.first_frames, 0);
    TRY(read_table(&reader, PPROF_LOCATION, "location", &pprof__location__descriptor,
                   read_location));
    TRY(builder_reserve_sites(builder, reader.outline.fields[PPROF_SAMPLE].count));
    return read_table(&reader, PPROF_SAMPLE, "sample", &pprof__sample__descriptor, read_sample);
}

const struct binary_format pprof_format = {pprof_has_framing, pprof_read};
