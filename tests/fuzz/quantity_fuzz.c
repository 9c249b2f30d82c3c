/* Durations, sizes, counts, amounts and times, as people type them. */
#include "base/clock.h"
#include "diff/options.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(arena_release) struct arena arena = {0};
    const char *text = arena_text_part(&arena, (const char *)data, size);
    int64_t value = 0;
    struct amount amount;
    if (succeeds(duration_parse(text, &value)))
        REQUIRE(value >= 0 && *duration_format(value).text);
    if (succeeds(size_parse(text, &value)))
        REQUIRE(value >= 0 && *value_format((double)value, "bytes").text);
    if (succeeds(count_parse(text, &value)))
        REQUIRE(value >= 0);
    if (succeeds(time_parse(text, 20000 * DAY_NS, &value)))
        REQUIRE(*time_format_rfc3339(value).text);
    succeeds(amount_parse(text, &amount));
    return 0;
}
