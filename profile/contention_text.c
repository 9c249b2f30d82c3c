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

#include <inttypes.h>

/* The locks' own functions in C++ programs. */
static const char lock_frames[] =
    "(base::)?(RecordLock|SubmitMutex|SubmitSpinLock)ProfileData.*"
    "|((base::)?Mutex::)?(AwaitCommon|Unlock|ReaderUnlock).*|(SpinLock::)?(Slow)?Unlock.*"
    "|((base::)?MutexLock::)?~MutexLock.*|(SpinLockHolder::)?~SpinLockHolder.*";

struct settings {
    int64_t cycles_per_second, period, duration_ms;
    const char *unit;
    bool is_java;
    bool is_scaled; /* the records are multiplied by the period already */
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

/* Go writes the records as sampled up to 1.19, and multiplied by the period from 1.20, under the
 * same header. Only the counts tell: in the newer form each is a multiple of the period. */
static bool go_has_scaled(struct builder *builder, struct lines lines, int64_t period)
{
    static const double doubtful_chance = 0.01;
    double chance = 1; /* of such counts in the older form */
    for (struct bytes line; period > 1 && lines_take_content(&lines, &line);) {
        int64_t delay = 0, count = 0;
        if (!scan_integer(&line, &delay) || !scan_integer(&line, &count) || !count)
            continue;
        if (count % period)
            return false;
        chance /= (double)period;
    }
    if (chance < 1 && chance > doubtful_chance)
        builder_warn(builder,
                     "read as from Go 1.20 or later; if it is from an earlier Go, multiply its "
                     "values by %" PRId64 ", or fetch it without debug=1",
                     period);
    return true;
}

static struct error *values_scale(const struct settings *settings, int64_t count, int64_t delay,
                                  int64_t out[2])
{
    int64_t period = settings->is_scaled ? 1 : MAX(settings->period, 1);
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
    bool is_go_mutex = bytes_start_with(lines->rest, "--- mutex:");
    struct bytes line;
    lines_take(lines, &line);
    TRY(settings_take(builder, lines, &settings));
    settings.is_scaled = is_go_mutex && go_has_scaled(builder, *lines, settings.period);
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
    return settings.is_java ? java_symbols_check(builder) : NULL;
}

const struct text_format contention_text_format = {contention_text_matches, contention_text_read};
