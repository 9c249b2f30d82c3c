#include "profile/perf_line.h"

#define DIGITS "0123456789"

static const char modifier_letters[] = "ukhIGHpPSDWebR";

static struct bytes without_modifiers(struct bytes event)
{
    struct bytes name, modifiers;
    return bytes_split_last(event, ":", &name, &modifiers) &&
                   bytes_consist_of(modifiers, modifier_letters)
               ? name
               : event;
}

/* "period=9" says how to sample, but "event=0x3c" says what. */
static bool is_setting(struct bytes term)
{
    static const char *const settings[] = {
        "period=", "freq=", "call-graph=", "stack-size=", "max-stack=", "time="};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (bytes_start_with(term, settings[i]))
            return true;
    return !term.size;
}

struct bytes perf_event_name(struct bytes event)
{
    struct bytes outer, terms, first, rest;
    event = without_modifiers(event);
    if (!bytes_split(event, "/", &outer, &terms) || !bytes_split_last(terms, "/", &terms, &rest))
        return event;
    first = terms;
    bytes_split(terms, ",", &first, &rest);
    if (is_setting(first))
        return without_modifiers(outer);
    return bytes_contain(first, "=") ? terms : without_modifiers(first);
}

static bool is_field_end(struct bytes word)
{
    return word.size > 1 && bytes_end_with(word, ":");
}

static bool is_time(struct bytes word)
{
    return is_field_end(word) && bytes_contain(word, ".") &&
           bytes_consist_of(bytes_before(word, word.size - 1), DIGITS ".");
}

static void event_set(struct perf_header *header, struct bytes word)
{
    header->event = perf_event_name(bytes_before(word, word.size - 1));
    header->has_event = true;
}

/* Takes "COMMAND PID[/TID] [CPU] MISC". The command may hold spaces, and is all of it where there
 * is no process. */
static bool origin_parse(struct bytes origin, struct bytes *command)
{
    *command = bytes_trim(origin);
    struct bytes process = scan_last_word(&origin);
    if (bytes_consist_of(process, "KUHGgMESp"))
        process = scan_last_word(&origin);
    if (bytes_start_with(process, "["))
        process = scan_last_word(&origin);
    if (!bytes_consist_of(process, DIGITS "/-"))
        return false;
    *command = origin;
    return true;
}

/* Takes "[PERIOD] [EVENT:]". A number before a symbol is an address. */
static void event_take(struct perf_header *header)
{
    struct bytes rest = header->rest, word = scan_word(&rest), after = rest;
    struct bytes next = scan_word(&after);
    struct perf_frame frame;
    if ((!next.size || is_field_end(next) || perf_frame_parse(rest, &frame)) &&
        bytes_to_integer(word, &header->period)) {
        header->rest = rest;
        word = scan_word(&rest);
    }
    if (is_field_end(word)) {
        event_set(header, word);
        header->rest = rest;
    }
}

bool perf_header_parse(struct bytes line, struct perf_header *out)
{
    if (bytes_start_with(line, "\t") || bytes_start_with(line, "#"))
        return false;
    *out = (struct perf_header){.event = bytes_of("events"), .rest = line};
    for (struct bytes word; (word = scan_word(&out->rest)).size;) {
        if (!is_field_end(word))
            continue;
        struct bytes origin = bytes_before(line, (size_t)(word.data - line.data));
        out->has_process = origin_parse(origin, &out->command);
        out->has_time = is_time(word);
        if (out->has_time) {
            event_take(out);
            struct bytes rest = out->rest;
            return !scan_text(&rest, "PERF_RECORD_") &&
                   !bytes_start_with(out->event, "PERF_RECORD_");
        }
        if (!out->has_process)
            continue;
        struct bytes last = scan_last_word(&origin), command;
        if (origin_parse(origin, &command) && bytes_to_integer(last, &out->period))
            out->command = command;
        event_set(out, word);
        return true;
    }
    return false;
}

struct perf_header perf_header_guess(struct bytes line)
{
    struct perf_header header = {.event = bytes_of("events"), .rest = bytes_of("")};
    struct bytes origin = line, last = scan_last_word(&origin);
    if (is_field_end(last))
        event_set(&header, last);
    origin_parse(header.has_event ? origin : line, &header.command);
    return header;
}

/* "ADDRESS [SYMBOL[+0xOFFSET]] [(OBJECT)]". A symbol may hold spaces and brackets. */
bool perf_frame_parse(struct bytes line, struct perf_frame *out)
{
    enum { ADDRESS_END = 17, LIKELY_DIGIT_COUNT = 4 };
    *out = (struct perf_frame){0};
    const struct bytes whole = line;
    struct bytes address = scan_word(&line), symbol = bytes_trim(line), object = {0}, offset;
    size_t digit_count = address.size;
    if (!scan_hex(&address, &out->address) || address.size)
        return false;
    out->is_aligned = whole.data[0] == '\t' && whole.size - line.size == ADDRESS_END;
    const char *closing = bytes_end_with(symbol, " (deleted))") ? " (deleted))" : ")";
    if (bytes_end_with(symbol, closing)) {
        line.size = (size_t)(symbol.data - line.data) + symbol.size - strlen(closing);
        bytes_split_last(line, " (", &symbol, &object);
    }
    out->is_likely = out->is_aligned || object.size || digit_count >= LIKELY_DIGIT_COUNT ||
                     bytes_start_with(symbol, "[") || bytes_contain(symbol, "+0x");
    bytes_split_last(symbol, "+0x", &symbol, &offset);
    symbol = bytes_trim(symbol);
    out->is_inlined = bytes_equal(object, "inlined");
    if (!bytes_equal(symbol, "[unknown]"))
        out->symbol = symbol;
    if (!bytes_equal(object, "[unknown]") && !out->is_inlined)
        out->object = object;
    return symbol.size || object.size || out->is_aligned;
}
