/* What `perf script` prints. A sample is a header and its frames, or one line if it was recorded
 * without call graphs. Each event gets a column, whose values are the samples' periods.
 *
 *     work 12724   451.640877:    2004008 cpu-clock:u:
 *                 125a load_blobs+0x17 (/build/work)
 *                 12db main+0x45 (/build/work) */
#include "profile/formats.h"

#include "base/text.h"
#include "profile/address_space.h"

#define DIGITS "0123456789"

struct header {
    struct bytes command, event;
    struct bytes rest; /* a frame, or a tracepoint's fields */
    int64_t period;    /* 0 if it is not printed */
    bool has_time;
};

struct perf_frame {
    uint64_t address;
    struct bytes symbol, object; /* empty if unknown */
    bool is_inlined;
};

struct reader {
    struct builder *builder;
    struct interner events, objects, commands;
    index_vector command_labels;
    double period_sum, period_count; /* of the first event; perf adjusts the period as it goes */
};

static bool is_time(struct bytes word)
{
    return span_ends_with(word, ":") && span_contains(word, ".") &&
           span_consists_of(span_before(word, word.size - 1), DIGITS ".");
}

/* "cycles:ppp:" is "cycles", so that recordings with other modifiers can be compared. */
static struct bytes event_name(struct bytes word)
{
    struct bytes name, modifiers;
    word.size--;
    if (span_split_last(word, ":", &name, &modifiers) &&
        span_consists_of(modifiers, "ukhIGHpPSDWe"))
        return name;
    return word;
}

/* Takes "COMMAND PID[/TID] [CPU]". The command may hold spaces. */
static bool origin_parse(struct bytes origin, struct bytes *command)
{
    struct bytes process = span_take_last_word(&origin);
    if (span_starts_with(process, "["))
        process = span_take_last_word(&origin);
    *command = origin;
    return span_consists_of(process, DIGITS "/-");
}

/* "ORIGIN TIME: PERIOD EVENT: REST". With -F, the period and one of time and event may be absent.
 */
static bool header_parse(struct bytes line, struct header *out)
{
    if (span_starts_with(line, "\t") || span_starts_with(line, "#"))
        return false;
    *out = (struct header){.event = span_of("events"), .rest = line};
    for (;;) {
        struct bytes word = span_take_word(&out->rest);
        if (!word.size)
            return false;
        if (word.size < 2 || !span_ends_with(word, ":"))
            continue;
        struct bytes origin = span_before(line, (size_t)(word.data - line.data)), shorter = origin;
        if (!origin_parse(origin, &out->command))
            continue;
        out->has_time = is_time(word);
        if (out->has_time)
            break;
        struct bytes last = span_take_last_word(&shorter), command;
        if (origin_parse(shorter, &command) && span_to_integer(last, &out->period))
            out->command = command;
        out->event = event_name(word);
        return true;
    }
    struct bytes rest = out->rest, word = span_take_word(&rest);
    if (span_to_integer(word, &out->period)) {
        out->rest = rest;
        word = span_take_word(&rest);
    }
    if (word.size > 1 && span_ends_with(word, ":")) {
        out->event = event_name(word);
        out->rest = rest;
    }
    return !span_starts_with(word, "PERF_RECORD_");
}

/* "ADDRESS SYMBOL[+0xOFFSET] [(OBJECT)]". A symbol may hold spaces and brackets. */
static bool frame_parse(struct bytes line, struct perf_frame *out)
{
    *out = (struct perf_frame){0};
    struct bytes address = span_take_word(&line), symbol = span_trim(line), object = {0}, offset;
    if (!span_take_hex(&address, &out->address) || address.size || !symbol.size)
        return false;
    const char *closing = span_ends_with(symbol, " (deleted))") ? " (deleted))" : ")";
    if (span_ends_with(symbol, closing)) {
        line.size = (size_t)(symbol.data - line.data) + symbol.size - strlen(closing);
        span_split_last(line, " (", &symbol, &object);
    }
    span_split_last(symbol, "+0x", &symbol, &offset);
    symbol = span_trim(symbol);
    out->is_inlined = span_equals(object, "inlined");
    if (!span_equals(symbol, "[unknown]"))
        out->symbol = symbol;
    if (!span_equals(object, "[unknown]") && !out->is_inlined)
        out->object = object;
    return true;
}

/* A line of a log can look like a header, but then no frame follows. */
static bool perf_script_matches(struct lines lines)
{
    struct bytes line;
    struct header header;
    struct perf_frame frame;
    if (!lines_take(&lines, &line) || !header_parse(line, &header))
        return false;
    return (header.has_time && (header.period || frame_parse(header.rest, &frame))) ||
           (lines_take(&lines, &line) && line.size && is_blank(line.data[0]) &&
            frame_parse(line, &frame));
}

static uint32_t object_mapping(struct reader *reader, struct bytes object)
{
    struct builder *builder = reader->builder;
    if (!object.size)
        return NO_INDEX;
    uint32_t index = interner_add(&builder->scratch, &reader->objects, object.data, object.size);
    if (index == builder->profile.catalog.mappings.count)
        VECTOR_PUSH(&builder->arena, &builder->profile.catalog.mappings,
                    (struct mapping){.file = builder_text(builder, object), .build_id = ""});
    return index;
}

static struct error *event_declare(struct reader *reader, const struct header *header)
{
    struct bytes event = header->event;
    struct builder *builder = reader->builder;
    size_t known_count = reader->events.keys.count;
    if (interner_add(&builder->scratch, &reader->events, event.data, event.size) < known_count)
        return NULL;
    bool is_clock = span_equals(event, "cpu-clock") || span_equals(event, "task-clock");
    return builder_add_metric(builder, builder_text(builder, event),
                              is_clock && header->period ? "nanoseconds" : "count");
}

/* The first pass finds the columns, and the program, whose mapping comes first. */
static struct error *declare(struct reader *reader, struct lines lines)
{
    struct builder *builder = reader->builder;
    TRY(builder_add_metric(builder, "samples", "count"));
    for (struct bytes line; lines_take(&lines, &line);) {
        struct header header;
        struct perf_frame frame;
        if (header_parse(line, &header)) {
            TRY(event_declare(reader, &header));
            line = header.rest;
        }
        if (!reader->objects.keys.count && frame_parse(line, &frame) &&
            file_is_program(frame.object))
            object_mapping(reader, frame.object);
    }
    struct layout *layout = &builder->profile.layout;
    builder_set_sampling(builder, layout->metrics[1].name, layout->metrics[1].unit, 0);
    layout->kind = "cpu";
    layout->default_metric = 1;
    for (size_t i = 0; i < layout->metric_count; i++)
        layout->metrics[i].temporality = TEMPORALITY_DELTA;
    return NULL;
}

/* perf prints "(inlined)" in place of the object, which is that of the frame that follows. */
static void inlined_frames_adopt(struct builder *builder, uint32_t mapping)
{
    for (size_t i = builder->stack.count; i-- > 0;) {
        struct frame frame = builder->profile.catalog.frames.items[builder->stack.items[i]];
        if (!frame.is_inlined)
            return;
        frame.mapping = mapping;
        builder->stack.items[i] = builder_frame(builder, frame);
    }
}

static struct error *frame_push(struct reader *reader, const struct perf_frame *parsed)
{
    struct builder *builder = reader->builder;
    uint32_t mapping = object_mapping(reader, parsed->object);
    if (!parsed->is_inlined)
        inlined_frames_adopt(builder, mapping);
    if (!parsed->symbol.size)
        return builder_push(builder, builder_unnamed_frame(builder, mapping, parsed->address));
    struct frame frame = {.function = builder_function(builder, parsed->symbol, span_of(""), 0),
                          .mapping = mapping,
                          .address = parsed->address,
                          .is_inlined = parsed->is_inlined};
    return builder_push(builder, builder_frame(builder, frame));
}

static struct error *command_label(struct reader *reader, struct bytes command, uint32_t *out)
{
    struct builder *builder = reader->builder;
    uint32_t index = interner_add(&builder->scratch, &reader->commands, command.data, command.size);
    if (index == reader->command_labels.count) {
        struct label label = {.key = "comm", .text = builder_text(builder, command), .unit = ""};
        TRY(builder_label_set(builder, &label, 1, out));
        VECTOR_PUSH(&builder->scratch, &reader->command_labels, *out);
    }
    *out = reader->command_labels.items[index];
    return NULL;
}

/* Indented lines that are no frames are extra fields, such as source lines. */
static struct error *stack_read(struct reader *reader, const struct header *header,
                                struct lines *lines)
{
    struct perf_frame frame;
    struct header next;
    struct bytes line;
    for (struct lines ahead = *lines; lines_take(&ahead, &line); *lines = ahead) {
        if (!span_trim(line).size || !is_blank(line.data[0]) || header_parse(line, &next))
            break;
        if (frame_parse(line, &frame))
            TRY(frame_push(reader, &frame));
    }
    if (!reader->builder->stack.count && frame_parse(header->rest, &frame))
        TRY(frame_push(reader, &frame));
    return NULL;
}

static struct error *sample_read(struct reader *reader, const struct header *header,
                                 struct lines *lines)
{
    struct layout *layout = &reader->builder->profile.layout;
    int64_t values[MAX_METRIC_COUNT];
    uint32_t column = 1 + interner_find(&reader->events, header->event.data, header->event.size);
    uint32_t label_set = NO_INDEX;
    memset(values, 0, layout->metric_count * sizeof *values);
    values[0] = 1;
    values[column] = MAX(header->period, 1);
    if (column == layout->default_metric) {
        reader->period_sum += (double)values[column];
        reader->period_count++;
    }
    TRY(command_label(reader, header->command, &label_set));
    TRY(stack_read(reader, header, lines));
    return builder_merge_site(reader->builder, values, label_set);
}

static struct error *perf_script_read(struct builder *builder, struct lines *lines)
{
    struct reader reader = {.builder = builder};
    TRY(declare(&reader, *lines));
    for (struct bytes line; lines_take(lines, &line);) {
        struct header header;
        if (!span_trim(line).size || span_starts_with(line, "#"))
            continue;
        if (header_parse(line, &header))
            TRY(sample_read(&reader, &header, lines));
        else if (!span_contains(line, "PERF_RECORD_"))
            return error_new(ERROR_BAD_INPUT, "expected a sample of 'perf script', such as "
                                              "\"work 127 451.64: 20040 cycles:\"");
    }
    return value_from_double(reader.period_sum / MAX(reader.period_count, 1),
                             &builder->profile.layout.period);
}

const struct text_format perf_script_format = {perf_script_matches, perf_script_read};
