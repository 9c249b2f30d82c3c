/* What `perf script` prints. A sample is a header and its frames, or one line if it was recorded
 * without call graphs. Each event gets a column, whose values are the samples' periods. */
#include "profile/formats.h"

#include "base/regex.h"
#include "base/text.h"
#include "profile/address_space.h"
#include "profile/perf_line.h"
#include "profile/sample_types.h"

/* With `&>`, these land wherever perf's buffered output has got to, even within a line. */
static const char messages[] =
    "Warning:\n(Processed \\d+ \\w+ and lost .*!\n\n?(Check IO/CPU overload!\n\n?)?"
    "|\\d+ [a-z].*\n)"
    "|addr2line \\S+: could not read first record\n"
    "|Failed to open .*, continuing without symbols\n"
    "|no symbols found in .*, maybe install a debug package\\?\n";

struct event_sum {
    double sample_count, period; /* perf adjusts the period as it goes */
};

struct reader {
    struct builder *builder;
    bool has_headers; /* otherwise whatever line stands above frames is one */
    bool has_times;
    struct interner events, objects, commands;
    index_vector command_labels;
    struct event_sum sums[MAX_METRIC_COUNT]; /* by column */
    struct stray_lines strays;
};

static bool next_frame_parse(struct lines lines, struct perf_frame *out)
{
    struct bytes line;
    return lines_take(&lines, &line) && perf_frame_parse(line, out);
}

/* A line of a log can look like a header, but then no frame follows. */
static bool perf_script_matches(struct lines lines)
{
    struct bytes line;
    struct perf_header header;
    struct perf_frame frame;
    if (!lines_take(&lines, &line) || !perf_header_parse(line, &header))
        return false;
    if (header.has_time && header.period && (header.has_process || header.has_event))
        return true;
    if (perf_frame_parse(header.rest, &frame))
        return frame.object.size || (header.has_time && (header.has_process || frame.is_likely));
    return next_frame_parse(lines, &frame) && (frame.is_likely || is_blank(lines.rest.data[0]));
}

/* Output with so few fields that only its frames give it away. */
static bool perf_frames_match(struct lines lines)
{
    struct bytes line;
    struct perf_frame frame;
    struct lines ahead = lines;
    while (lines_take(&ahead, &line) && (!line.size || line.data[0] == '#'))
        lines = ahead;
    return (next_frame_parse(lines, &frame) && frame.is_aligned) ||
           (next_frame_parse(ahead, &frame) && frame.is_aligned);
}

static bool header_parse(const struct reader *reader, struct bytes line, struct perf_header *out)
{
    return reader->has_headers && perf_header_parse(line, out) &&
           (out->has_time || !reader->has_times);
}

/* Whether the line, which `after` follows, begins a sample. */
static bool sample_begins(const struct reader *reader, struct bytes line, struct lines after,
                          struct perf_header *out)
{
    struct perf_frame frame;
    if (reader->has_headers)
        return header_parse(reader, line, out);
    if (bytes_start_with(line, "\t") || !next_frame_parse(after, &frame) || !frame.is_aligned)
        return false;
    *out = perf_header_guess(line);
    return true;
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

static struct error *event_declare(struct reader *reader, const struct perf_header *header)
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
        struct perf_header header;
        struct perf_frame frame;
        if (sample_begins(reader, line, lines, &header)) {
            TRY(event_declare(reader, &header));
            line = header.rest;
        }
        if (!reader->objects.keys.count && perf_frame_parse(line, &frame) &&
            file_is_program(frame.object))
            object_mapping(reader, frame.object);
    }
    return reader->events.keys.count ? NULL : truncated_profile_error("it begins within a stack");
}

/* The default is the first event that has more than a sliver of the samples. */
static struct error *describe_sampling(struct reader *reader)
{
    struct sample_types *sample_types = &reader->builder->profile.sample_types;
    double most = 0;
    for (size_t i = 1; i < sample_types->metric_count; i++)
        most = MAX(most, reader->sums[i].sample_count);
    size_t column = 1;
    while (is_sliver(reader->sums[column].sample_count, most))
        column++;
    const struct metric *event = &sample_types->metrics[column];
    builder_set_sampling(reader->builder, event->name, event->unit, 0);
    sample_types->kind = "cpu";
    sample_types->default_metric = column;
    for (size_t i = 0; i < sample_types->metric_count; i++)
        sample_types->metrics[i].temporality = TEMPORALITY_DELTA;
    return value_from_double(reader->sums[column].period /
                                 MAX(reader->sums[column].sample_count, 1),
                             &sample_types->period);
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

/* Indented lines that are no frames are extra fields, such as source lines. Pasting can take the
 * indentation off frames. */
static struct error *stack_read(struct reader *reader, const struct perf_header *header,
                                struct lines *lines)
{
    struct perf_frame frame;
    struct perf_header next;
    struct bytes line;
    for (struct lines ahead = *lines; lines_take(&ahead, &line); *lines = ahead) {
        if (!line.size || sample_begins(reader, line, ahead, &next))
            break;
        bool is_indented = is_blank(line.data[0]);
        if (perf_frame_parse(line, &frame) && (is_indented || frame.is_likely))
            TRY(frame_push(reader, &frame));
        else if (!is_indented && next_frame_parse(ahead, &frame) && reader->builder->stack.count)
            stray_lines_add(&reader->strays, line, ahead.number);
        else if (!is_indented)
            break;
    }
    if (!reader->builder->stack.count && perf_frame_parse(header->rest, &frame))
        TRY(frame_push(reader, &frame));
    return NULL;
}

static struct error *sample_read(struct reader *reader, const struct perf_header *header,
                                 struct lines *lines)
{
    int64_t values[MAX_METRIC_COUNT];
    uint32_t column = 1 + interner_find(&reader->events, header->event.data, header->event.size);
    uint32_t label_set = NO_INDEX;
    memset(values, 0, reader->builder->metrics.count * sizeof *values);
    values[0] = 1;
    values[column] = MAX(header->period, 1);
    reader->sums[column].sample_count++;
    reader->sums[column].period += (double)MAX(header->period, 0);
    TRY(command_label(reader, header->command, &label_set));
    TRY(stack_read(reader, header, lines));
    return builder_merge_site(reader->builder, values, label_set);
}

static struct error *messages_remove(struct builder *builder, struct lines *lines)
{
    static const char *const marks[] = {"Warning:\n", "Failed to open ", "no symbols found in ",
                                        "addr2line "};
    bool has_mark = false;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        has_mark |= bytes_contain(lines->rest, marks[i]);
    if (!has_mark || memchr(lines->rest.data, '\0', lines->rest.size))
        return NULL;
    struct bytes before, loss;
    if (bytes_split(lines->rest, "Warning:\nProcessed ", &before, &loss) &&
        bytes_split(bytes_before(loss, MIN(loss.size, 80)), "!", &loss, &before))
        builder_warn(builder, "perf processed %.*s", (int)loss.size, loss.data);
    struct regex *regex;
    TRY(builder_afford(builder, 2 * lines->rest.size));
    TRY(regex_compile(&builder->scratch, messages, REGEX_ANYWHERE, &regex));
    /* The last line may have lost its end. */
    const char *text =
        arena_printf(&builder->scratch, "%.*s\n", (int)lines->rest.size, lines->rest.data);
    lines->rest = bytes_of(regex_replace(&builder->scratch, regex, text, ""));
    return regex_check(regex);
}

static struct error *perf_script_read(struct builder *builder, struct lines *lines)
{
    struct reader reader = {.builder = builder, .has_headers = perf_script_matches(*lines)};
    struct perf_header header;
    struct bytes line;
    struct lines ahead = *lines;
    reader.has_times =
        lines_take(&ahead, &line) && perf_header_parse(line, &header) && header.has_time;
    if (!bytes_end_with(lines->rest, "\n") && !bytes_end_with(lines->rest, ")"))
        builder_warn(builder, "its last line has no end, so the file may be truncated");
    TRY(messages_remove(builder, lines));
    TRY(declare(&reader, *lines));
    while (lines_take(lines, &line)) {
        struct perf_frame frame;
        if (sample_begins(&reader, line, *lines, &header))
            TRY(sample_read(&reader, &header, lines));
        else if (!bytes_trim(line).size || line.data[0] == '#' ||
                 bytes_contain(line, "PERF_RECORD_"))
            continue;
        else if ((perf_frame_parse(line, &frame) && frame.is_likely) ||
                 line.data + line.size == lines->rest.data)
            return error_new(ERROR_BAD_INPUT, "expected a sample of 'perf script', such as "
                                              "\"work 127 451.64: 20040 cycles:\"");
        else
            stray_lines_add(&reader.strays, line, lines->number);
    }
    stray_lines_warn(&reader.strays, builder);
    return describe_sampling(&reader);
}

const struct text_format perf_script_format = {perf_script_matches, perf_script_read};
const struct text_format perf_frames_format = {perf_frames_match, perf_script_read};
