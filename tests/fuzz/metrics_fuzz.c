/* What a target serves beside profiles: its /metrics text and its version page. */
#include "collector/target/gauges.h"
#include "collector/target/release.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(arena_release) struct arena arena = {0};
    const char *page = arena_text_part(&arena, (const char *)data, size);
    struct runtime_gauges runtime = gauges_read(page, NULL);
    REQUIRE(runtime.started_unix_ns >= 0);
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        REQUIRE(!isinf(runtime.gauges[i]));

    const char *names[] = {release_from_build_info(&arena, page),
                           release_from_metric(&arena, page, "app_build_info", "version"), NULL,
                           NULL};
    succeeds(release_from_reply(&arena, (struct bytes){data, size}, NULL, &names[2]));
    succeeds(release_from_reply(&arena, (struct bytes){data, size}, "data.version", &names[3]));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        REQUIRE(!names[i] || *names[i]);
    return 0;
}
