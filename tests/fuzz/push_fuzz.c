/* Push requests. The first line holds the query, without escapes, and the rest is the body. */
#include "base/text.h"
#include "server/push/push.h"
#include "tests/fuzz/fuzz.h"

static void pushes_check(const push_list *pushes)
{
    REQUIRE(pushes->count <= MAX_PUSH_PROFILE_COUNT);
    for (size_t i = 0; i < pushes->count; i++) {
        const struct push *push = &pushes->items[i];
        REQUIRE(*push->origin.service && *push->origin.instance);
        REQUIRE(push->origin.labels.count <= MAX_PUSH_LABEL_COUNT);
        REQUIRE(push->from_unix_ns >= 0 && push->until_unix_ns >= 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static push_parser *const parsers[] = {push_parse_ingest, push_parse_connect_proto,
                                           push_parse_connect_json};
    SCOPED(arena_release) struct arena arena = {0};
    const uint8_t *newline = memchr(data, '\n', size);
    if (!newline)
        return 0;
    size_t length = (size_t)(newline - data);
    struct http_call call = {&arena, .sender = "", .body = {newline + 1, size - length - 1}};
    text_vector pairs =
        text_split(&arena, arena_text_part(&arena, (const char *)data, length), '&');
    for (size_t i = 0; i < pairs.count; i++) {
        const char *pair = pairs.items[i], *equals = strchrnul(pair, '=');
        struct http_field field = {arena_text_part(&arena, pair, (size_t)(equals - pair)),
                                   *equals ? equals + 1 : ""};
        VECTOR_PUSH(&arena, &call.query, field);
    }
    call.headers = call.query;
    for (size_t i = 0; i < COUNT_OF(parsers); i++) {
        push_list pushes = {0};
        if (succeeds(parsers[i](&call, &pushes)))
            pushes_check(&pushes);
    }
    return 0;
}
