/* Writes pprof protobuf. Each run of inlined frames, with the frame that holds them, becomes one
 * location again. Only what the sites use is written, since a stack table may serve many profiles.
 */
#include "profile/parse.h"

#include "base/map.h"
#include "profile/gzip.h"
#include "profile/sample_types.h"
#include "proto/profile.pb-c.h"

#include <string.h>

struct writer {
    struct arena arena;
    const struct stack_table *stack_table;
    struct interner strings, location_keys;
    uint32_t *function_ids; /* by the stack table's index; 0 until first used */
    Pprof__Mapping **mappings;
    VECTOR(Pprof__Function *) functions;
    VECTOR(Pprof__Location *) locations;
};

/* A copy of an initialized message. */
#define MESSAGE(writer, message) arena_copy(&(writer)->arena, &(message), sizeof(message))

static void writer_release(struct writer *writer)
{
    arena_release(&writer->arena);
}

static int64_t string_index(struct writer *writer, const char *text)
{
    return interner_add_text(&writer->arena, &writer->strings, text ? text : "");
}

static Pprof__ValueType *value_type(struct writer *writer, const char *name, const char *unit)
{
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.type = string_index(writer, name);
    type.unit = string_index(writer, unit);
    return MESSAGE(writer, type);
}

static Pprof__Mapping *mapping_message(struct writer *writer, size_t index)
{
    const struct mapping *mapping = &writer->stack_table->mappings.items[index];
    Pprof__Mapping record = PPROF__MAPPING__INIT;
    record.id = index + 1;
    record.memory_start = mapping->start;
    record.memory_limit = mapping->limit;
    record.file_offset = mapping->offset;
    record.filename = string_index(writer, mapping->file);
    record.build_id = string_index(writer, mapping->build_id);
    record.has_functions = true; /* until an unnamed frame says otherwise */
    return MESSAGE(writer, record);
}

static uint32_t function_id(struct writer *writer, const struct frame *frame)
{
    uint32_t *id = &writer->function_ids[frame->function];
    if (*id)
        return *id;
    const struct function *function = &writer->stack_table->functions.items[frame->function];
    Pprof__Function record = PPROF__FUNCTION__INIT;
    record.id = *id = (uint32_t)writer->functions.count + 1;
    record.name = record.system_name = frame->is_unnamed ? 0 : string_index(writer, function->name);
    record.filename = string_index(writer, function->file);
    record.start_line = function->start_line;
    VECTOR_PUSH(&writer->arena, &writer->functions, MESSAGE(writer, record));
    return *id;
}

/* Tells pprof what it need not look for in the binary. */
static void mapping_note_frame(struct writer *writer, Pprof__Mapping *mapping,
                               const struct frame *frame)
{
    mapping->has_functions &= !frame->is_unnamed;
    mapping->has_filenames |= *writer->stack_table->functions.items[frame->function].file != '\0';
    mapping->has_line_numbers |= frame->line != 0;
    mapping->has_inline_frames |= frame->is_inlined;
}

static uint64_t location_id(struct writer *writer, const uint32_t *frames, size_t count)
{
    uint32_t index =
        interner_add(&writer->arena, &writer->location_keys, frames, count * sizeof *frames);
    if (index < writer->locations.count)
        return index + 1;
    const struct frame *outer = &writer->stack_table->frames.items[frames[count - 1]];
    Pprof__Location record = PPROF__LOCATION__INIT;
    record.id = index + 1;
    record.mapping_id = outer->mapping == NO_INDEX ? 0 : outer->mapping + 1;
    record.address = outer->address;
    record.line = ARENA_ARRAY(&writer->arena, Pprof__Line *, count);
    for (size_t i = 0; i < count; i++) {
        const struct frame *frame = &writer->stack_table->frames.items[frames[i]];
        if (record.mapping_id)
            mapping_note_frame(writer, writer->mappings[outer->mapping], frame);
        if (frame->is_unnamed && count == 1 && !frame->line)
            break;
        Pprof__Line line = PPROF__LINE__INIT;
        line.function_id = function_id(writer, frame);
        line.line = frame->line;
        record.line[record.n_line++] = MESSAGE(writer, line);
    }
    VECTOR_PUSH(&writer->arena, &writer->locations, MESSAGE(writer, record));
    return record.id;
}

static ProtobufCBinaryData label_encode(struct writer *writer, struct label label)
{
    Pprof__Label record = PPROF__LABEL__INIT;
    record.key = string_index(writer, label.key);
    if (label.text) {
        /* Index 0 would mean that there is no text, so an empty one needs its own entry. */
        record.str = *label.text ? string_index(writer, label.text)
                                 : interner_add(&writer->arena, &writer->strings, "", 1);
    } else {
        record.num = label.number;
        record.num_unit = string_index(writer, label.unit);
    }
    uint8_t *data = ARENA_ARRAY(&writer->arena, uint8_t, pprof__label__get_packed_size(&record));
    return (ProtobufCBinaryData){pprof__label__pack(&record, data), data};
}

static Pprof__Sample *sample_message(struct writer *writer, const struct site *site,
                                     int64_t *values, size_t value_count)
{
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.value = values;
    sample.n_value = value_count;
    sample.location_id = ARENA_ARRAY(&writer->arena, uint64_t, site->depth);
    for (size_t first = 0, end = 1; end <= site->depth; end++) {
        if (end < site->depth &&
            writer->stack_table->frames.items[site->frames[end - 1]].is_inlined)
            continue;
        sample.location_id[sample.n_location_id++] =
            location_id(writer, site->frames + first, end - first);
        first = end;
    }
    struct label_set labels = {0};
    if (site->label_set != NO_INDEX)
        labels = writer->stack_table->label_sets.items[site->label_set];
    sample.label = ARENA_ARRAY(&writer->arena, ProtobufCBinaryData, labels.count + 1);
    for (size_t i = 0; i < labels.count; i++)
        sample.label[sample.n_label++] = label_encode(writer, labels.items[i]);
    if (site->object_bytes)
        sample.label[sample.n_label++] =
            label_encode(writer, (struct label){.key = "bytes", .number = site->object_bytes});
    return MESSAGE(writer, sample);
}

static void add_sample_types(struct writer *writer, const struct profile *profile,
                             Pprof__Profile *out)
{
    const struct sample_types *sample_types = &profile->sample_types;
    out->sample_type = ARENA_ARRAY(&writer->arena, Pprof__ValueType *, sample_types->metric_count);
    for (size_t i = 0; i < sample_types->metric_count; i++)
        out->sample_type[out->n_sample_type++] =
            value_type(writer, sample_types->metrics[i].name, sample_types->metrics[i].unit);
    if (sample_types->default_metric + 1 < sample_types->metric_count)
        out->default_sample_type = out->sample_type[sample_types->default_metric]->type;
    out->period_type = value_type(writer, sample_types->period_type, sample_types->period_unit);
    out->period = sample_types->period;
    out->time_nanos = profile->time_unix_ns;
    out->duration_nanos = profile->duration_ns;

    text_vector comments =
        sample_types_corrections(&writer->arena, sample_types, profile->duration_ns);
    out->comment = ARENA_ARRAY(&writer->arena, int64_t, comments.count);
    for (size_t i = 0; i < comments.count; i++)
        out->comment[out->n_comment++] = string_index(writer, comments.items[i]);
}

static void add_tables(struct writer *writer, const struct profile *profile, Pprof__Profile *out)
{
    const struct stack_table *stack_table = writer->stack_table;
    size_t metric_count = profile->sample_types.metric_count;
    writer->function_ids = ARENA_ARRAY(&writer->arena, uint32_t, stack_table->functions.count);
    writer->mappings = ARENA_ARRAY(&writer->arena, Pprof__Mapping *, stack_table->mappings.count);
    out->mapping = writer->mappings;
    for (size_t i = 0; i < stack_table->mappings.count; i++)
        out->mapping[out->n_mapping++] = mapping_message(writer, i);
    out->sample = ARENA_ARRAY(&writer->arena, Pprof__Sample *, stack_table->sites.count);
    for (size_t i = 0; i < stack_table->sites.count; i++)
        out->sample[out->n_sample++] = sample_message(
            writer, &stack_table->sites.items[i], profile->values + i * metric_count, metric_count);
    out->location = writer->locations.items;
    out->n_location = writer->locations.count;
    out->function = writer->functions.items;
    out->n_function = writer->functions.count;
}

static void add_strings(struct writer *writer, Pprof__Profile *out)
{
    size_t count = writer->strings.keys.count;
    out->string_table = ARENA_ARRAY(&writer->arena, ProtobufCBinaryData, count);
    for (uint32_t i = 0; i < count; i++) {
        const char *text = interner_text(&writer->strings, i);
        out->string_table[out->n_string_table++] =
            (ProtobufCBinaryData){strlen(text), (uint8_t *)text};
    }
}

struct error *profile_encode(const struct profile *profile, struct buffer *out)
{
    SCOPED(writer_release) struct writer writer = {.stack_table = &profile->stack_table};
    Pprof__Profile message = PPROF__PROFILE__INIT;
    string_index(&writer, "");
    add_sample_types(&writer, profile, &message);
    add_tables(&writer, profile, &message);
    add_strings(&writer, &message);

    size_t size = pprof__profile__get_packed_size(&message);
    if (size > INT32_MAX)
        return error_new(ERROR_TOO_LARGE, "the profile passes protobuf's limit of 2 GiB");
    buffer_advance(out, pprof__profile__pack(&message, (uint8_t *)buffer_reserve(out, size)));
    return NULL;
}

struct error *profile_write(const struct profile *profile, struct buffer *out)
{
    SCOPED(buffer_release) struct buffer encoded = {0};
    TRY(profile_encode(profile, &encoded));
    gzip_deflate(buffer_bytes(&encoded), out);
    return NULL;
}
