/* A saved baseline. The input is the JSON inside its base64 and gzip, which no mutation would get
 * through. One that is accepted must also survive being compared. */
#include "base/base64.h"
#include "diff/analysis/analysis.h"
#include "diff/analysis/baseline.h"
#include "profile/gzip.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct flag_group groups[] = {
        {"", measure_flags}, {"", row_flags}, {"", noise_flags}, {"", comparison_flags}, {0}};
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer packed = {0};
    SCOPED(buffer_release) struct buffer text = {0};
    gzip_deflate((struct bytes){data, size}, &packed);
    base64_encode(buffer_bytes(&packed), &text);
    const struct parse_options limits = {0};
    struct side base, head;
    if (!succeeds(baseline_read(&arena, buffer_text(&text), "base", &limits, &base)))
        return 0;
    REQUIRE(succeeds(baseline_read(&arena, buffer_text(&text), "head", &limits, &head)));

    struct diff_options options = {0};
    struct diff_result result;
    flags_set_defaults(&arena, groups, &options);
    struct compare_request request = {&options, NULL, DETAIL_FUNCTIONS};
    succeeds(diff_compare(&arena, (struct side *[]){&base, &head}, 2, &request, &result));
    return 0;
}
