/* The text profiles of waiting, from Go (mutex and block), C++ and Java:
 *
 *     --- mutex:
 *     cycles/second=2900000000
 *     sampling period=1
 *     1808637 3 @ 0x47a1b5 0x6c7f2a */
#include "profile/formats.h"

#include "base/units.h"
#include "profile/java_symbols.h"
#include "profile/text_record.h"

/* The locks' own functions in C++ programs. */
static const char lock_frames[] =
    "(base::)?(RecordLock|SubmitMutex|SubmitSpinLock)ProfileData.*"
    "|((base::)?Mutex::)?(AwaitCommon|Unlock|ReaderUnlock).*|(SpinLock::)?(Slow)?Unlock.*"
    "|((base::)?MutexLock::)?~MutexLock.*|(SpinLockHolder::)?~SpinLockHolder.*";

struct settings {
    int64_t cycles_per_second, period, duration_ms;
    const char *unit;
    bool is_java;
};

static bool contention_text_matches(struct lines lines)
{
    return bytes_start_with(lines.rest, "--- mutex:") ||
           bytes_start_with(lines.rest, "--- contention:") ||
           bytes_start_with(lines.rest, "--- contentionz ");
}

static struct error *settings_take(struct builder *builder, struct lines *lines,
                                   struct settings *out)
{
    struct bytes line, key, value;
    for (struct lines ahead = *lines;
         lines_take_content(&ahead, &line) && bytes_split(line, "=", &key, &value);) {
        *lines = ahead;
        key = bytes_trim(key);
        int64_t *number = NULL;
        if (bytes_equal(key, "cycles/second"))
            number = &out->cycles_per_second;
        else if (bytes_equal(key, "sampling period"))
            number = &out->period;
        else if (bytes_equal(key, "ms since reset"))
            number = &out->duration_ms;
        else if (bytes_equal(key, "resolution"))
            out->unit = builder_text(builder, bytes_trim(value));
        else if (bytes_equal(key, "format"))
            out->is_java = bytes_equal(bytes_trim(value), "java");
        if (number && (!bytes_to_integer(value, number) || *number < 0))
            return error_new(ERROR_BAD_INPUT, "%.*s is not a number", (int)key.size, key.data);
    }
    return NULL;
}

static struct error *values_scale(const struct settings *settings, int64_t count, int64_t delay,
                                  int64_t out[2])
{
    int64_t period = MAX(settings->period, 1);
    TRY(value_multiply(count, period, &out[0]));
    if (!settings->cycles_per_second)
        return value_multiply(delay, settings->is_java ? period : 1, &out[1]);
    double cycles_per_ns = (double)settings->cycles_per_second / (double)SECOND_NS;
    return value_from_double((double)delay * (double)period / cycles_per_ns, &out[1]);
}

static struct error *record_read(struct address_space *space, const struct settings *settings,
                                 struct lines *lines, struct bytes line)
{
    int64_t delay = 0, count = 0, values[2];
    struct text_record record = {.label_set = NO_INDEX};
    if (!scan_integer(&line, &delay) || !scan_integer(&line, &count) || !scan_text(&line, "@"))
        return error_new(ERROR_BAD_INPUT, "expected a record such as \"1808637 3 @ 0x47a1b5\"");
    TRY(values_scale(settings, count, delay, values));
    if (settings->is_java)
        TRY(address_space_push_list(space, line, ADDRESS_EXACT));
    else
        TRY(text_record_read(space, lines, line, &record));
    return builder_add_site(space->builder, values, record.label_set, 0);
}

static struct error *contention_text_read(struct builder *builder, struct lines *lines)
{
    struct address_space space = {.builder = builder};
    struct settings settings = {.period = 1, .unit = "nanoseconds"};
    bool is_block = bytes_start_with(lines->rest, "--- contention:");
    struct bytes line;
    lines_take(lines, &line);
    TRY(settings_take(builder, lines, &settings));
    TRY(value_multiply(settings.duration_ms, MILLISECOND_NS, &builder->profile.duration_ns));
    TRY(builder_add_metric(builder, "contentions", "count"));
    TRY(builder_add_metric(builder, "delay", settings.unit));
    builder_set_sampling(builder, "contentions", "count", settings.period);
    builder->profile.sample_types.kind = is_block ? "block" : "mutex";
    builder->drop_frames = lock_frames;
    TRY(settings.is_java ? java_symbols_take(&space, lines)
                         : address_space_take_map(&space, lines));
    while (lines_take_content(lines, &line) && !bytes_start_with(line, "---"))
        TRY(record_read(&space, &settings, lines, line));
    return NULL;
}

const struct text_format contention_text_format = {contention_text_matches, contention_text_read};
