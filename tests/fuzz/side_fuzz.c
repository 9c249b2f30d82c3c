/* A side as it is typed: a selector with its matchers, or a URL. */
#include "base/text.h"
#include "base/url.h"
#include "diff/side/selector.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct label labels[] = {{"region", "eu", 0, ""}};
    static const struct series series = {
        .service = "api", .release = "v1", .instance = "pod-1", .labels = {labels, 1}};
    SCOPED(arena_release) struct arena arena = {0};
    const char *text = arena_text_part(&arena, (const char *)data, size);
    struct selector selector;
    struct url url, again;
    if (succeeds(selector_parse(&arena, text, &selector)))
        REQUIRE(selector_matches(&selector, &series) || selector.matchers.count);
    if (succeeds(url_parse(&arena, text, &url))) {
        REQUIRE(succeeds(url_parse(&arena, url_format(&arena, &url), &again)));
        REQUIRE(text_equal(url.host, again.host) && text_equal(url.port, again.port));
    }
    REQUIRE(url_redact(&arena, text));
    return 0;
}
