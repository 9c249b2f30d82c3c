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
    return bytes_end_with(word, ":") && bytes_contain(word, ".") &&
           bytes_consist_of(bytes_before(word, word.size - 1), DIGITS ".");
}

/* "cycles:ppp:" is "cycles", so that recordings with other modifiers can be compared. */
static struct bytes event_name(struct bytes word)
{
    struct bytes name, modifiers;
    word.size--;
    if (bytes_split_last(word, ":", &name, &modifiers) &&
        bytes_consist_of(modifiers, "ukhIGHpPSDWe"))
        return name;
    return word;
}

/* Takes "COMMAND PID[/TID] [CPU]". The command may hold spaces. */
static bool origin_parse(struct bytes origin, struct bytes *command)
{
    struct bytes process = scan_last_word(&origin);
    if (bytes_start_with(process, "["))
        process = scan_last_word(&origin);
    *command = origin;
    return bytes_consist_of(process, DIGITS "/-");
}

/* "ORIGIN TIME: PERIOD EVENT: REST". With -F, the period and one of time and event may be absent.
 */
static bool header_parse(struct bytes line, struct header *out)
{
    if (bytes_start_with(line, "\t") || bytes_start_with(line, "#"))
        return false;
    *out = (struct header){.event = bytes_of("events"), .rest = line};
    for (;;) {
        struct bytes word = scan_word(&out->rest);
        if (!word.size)
            return false;
        if (word.size < 2 || !bytes_end_with(word, ":"))
            continue;
        struct bytes origin = bytes_before(line, (size_t)(word.data - line.data)), shorter = origin;
        if (!origin_parse(origin, &out->command))
            continue;
        out->has_time = is_time(word);
        if (out->has_time)
            break;
        struct bytes last = scan_last_word(&shorter), command;
        if (origin_parse(shorter, &command) && bytes_to_integer(last, &out->period))
            out->command = command;
        out->event = event_name(word);
        return true;
    }
    struct bytes rest = out->rest, word = scan_word(&rest);
    if (bytes_to_integer(word, &out->period)) {
        out->rest = rest;
        word = scan_word(&rest);
    }
    if (word.size > 1 && bytes_end_with(word, ":")) {
        out->event = event_name(word);
        out->rest = rest;
    }
    return !bytes_start_with(word, "PERF_RECORD_");
}

/* "ADDRESS SYMBOL[+0xOFFSET] [(OBJECT)]". A symbol may hold spaces and brackets. */
static bool frame_parse(struct bytes line, struct perf_frame *out)
{
    *out = (struct perf_frame){0};
    struct bytes address = scan_word(&line), symbol = bytes_trim(line), object = {0}, offset;
    if (!scan_hex(&address, &out->address) || address.size || !symbol.size)
        return false;
    const char *closing = bytes_end_with(symbol, " (deleted))") ? " (deleted))" : ")";
    if (bytes_end_with(symbol, closing)) {
        line.size = (size_t)(symbol.data - line.data) + symbol.size - strlen(closing);
        bytes_split_last(line, " (", &symbol, &object);
    }
    bytes_split_last(symbol, "+0x", &symbol, &offset);
    symbol = bytes_trim(symbol);
    out->is_inlined = bytes_equal(object, "inlined");
    if (!bytes_equal(symbol, "[unknown]"))
        out->symbol = symbol;
    if (!bytes_equal(object, "[unknown]") && !out->is_inlined)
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
    if (index == builder->profile.stack_table.mappings.count)
        VECTOR_PUSH(&builder->arena, &builder->profile.stack_table.mappings,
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
    bool is_clock = bytes_equal(event, "cpu-clock") || bytes_equal(event, "task-clock");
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
    struct sample_types *sample_types = &builder->profile.sample_types;
    builder_set_sampling(builder, sample_types->metrics[1].name, sample_types->metrics[1].unit, 0);
    sample_types->kind = "cpu";
    sample_types->default_metric = 1;
    for (size_t i = 0; i < sample_types->metric_count; i++)
        sample_types->metrics[i].temporality = TEMPORALITY_DELTA;
    return NULL;
}

/* perf prints "(inlined)" in place of the object, which is that of the frame that follows. */
static void inlined_frames_adopt(struct builder *builder, uint32_t mapping)
{
    for (size_t i = builder->stack.count; i-- > 0;) {
        struct frame frame = builder->profile.stack_table.frames.items[builder->stack.items[i]];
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
    struct frame frame = {.function = builder_function(builder, parsed->symbol, bytes_of(""), 0),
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
        if (!bytes_trim(line).size || !is_blank(line.data[0]) || header_parse(line, &next))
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
    struct sample_types *sample_types = &reader->builder->profile.sample_types;
    int64_t values[MAX_METRIC_COUNT];
    uint32_t column = 1 + interner_find(&reader->events, header->event.data, header->event.size);
    uint32_t label_set = NO_INDEX;
    memset(values, 0, sample_types->metric_count * sizeof *values);
    values[0] = 1;
    values[column] = MAX(header->period, 1);
    if (column == sample_types->default_metric) {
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
        if (!bytes_trim(line).size || bytes_start_with(line, "#"))
            continue;
        if (header_parse(line, &header))
            TRY(sample_read(&reader, &header, lines));
        else if (!bytes_contain(line, "PERF_RECORD_"))
            return error_new(ERROR_BAD_INPUT, "expected a sample of 'perf script', such as "
                                              "\"work 127 451.64: 20040 cycles:\"");
    }
    return value_from_double(reader.period_sum / MAX(reader.period_count, 1),
                             &builder->profile.sample_types.period);
}

const struct text_format perf_script_format = {perf_script_matches, perf_script_read};
