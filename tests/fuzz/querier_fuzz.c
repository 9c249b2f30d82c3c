/* Grafana's queries on a small store. The input is tried as each request, in both encodings. */
#include "base/text.h"
#include "base/units.h"
#include "profile/parse.h"
#include "server/querier/messages.h"
#include "server/querier/methods.h"
#include "store/write.h"
#include "tests/fuzz/fuzz.h"

#define START_NS (1000 * SECOND_NS)

static struct store *small_store(void)
{
    static struct store *store;
    if (store)
        return store;
    SCOPED(arena_release) struct arena arena = {0};
    REQUIRE(succeeds(store_open_scratch(&store)) && succeeds(store_begin(store)));
    for (int i = 1; i <= 6; i++) {
        const char *text = i % 2 ? arena_printf(&arena, "a;b %d\na 1\n", i)
                                 : arena_printf(&arena,
                                                "heap profile: 1: 8 [%d: %d] @ heapprofile\n1: 8 "
                                                "[%d: %d] @ 0x11 0x22\n\nMAPPED_LIBRARIES:\n",
                                                i, 8 * i, i, 8 * i);
        struct profile *profile = NULL;
        struct put_result result;
        struct origin origin = {TRANSPORT_IMPORT, "s", "i",
                                .time_unix_ns = START_NS + i * MINUTE_NS};
        REQUIRE(succeeds(profile_parse(&arena, (struct bytes){(const uint8_t *)text, strlen(text)},
                                       NULL, &profile)));
        REQUIRE(succeeds(store_put(store, &origin, profile, &result)));
    }
    REQUIRE(succeeds(store_commit(store)));
    return store;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct {
        querier_method *answer;
        const ProtobufCMessageDescriptor *request, *response;
    } methods[] = {
        {querier_label_sets, &querier__v1__label_sets_query__descriptor,
         &querier__v1__label_sets__descriptor},
        {querier_time_series, &querier__v1__time_series_query__descriptor,
         &querier__v1__time_series_list__descriptor},
        {querier_stacks, &querier__v1__stacks_query__descriptor, &querier__v1__stacks__descriptor},
        {querier_diff, &querier__v1__diff_query__descriptor, &querier__v1__diff__descriptor},
    };
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(json_release) json_t *document = NULL;
    struct bytes input = {data, size};
    struct querier_call call = {&arena, small_store(), START_NS + HOUR_NS};
    bool is_json = succeeds(json_parse(input, &document));
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        ProtobufCMessage *request, *response = message_new(&arena, methods[i].response);
        if (!succeeds(is_json ? message_from_json(&arena, methods[i].request, document, &request)
                              : message_unpack(&arena, methods[i].request, input, &request)) ||
            !succeeds(methods[i].answer(&call, request, response)))
            continue;
        REQUIRE(protobuf_c_message_check(response));
        json_decref(message_to_json(response));
    }
    return 0;
}
