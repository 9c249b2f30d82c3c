#include "tests/support/asking.h"

#include "base/file.h"
#include "request/run.h"

#include <math.h>

struct error *try_asking(struct fixture *fixture, enum request_type type, const char *words,
                         struct result *out)
{
    struct arena *arena = &fixture->arena;
    struct request *request = request_new(arena, type);
    request->db = fixture_path(fixture, "history.db");
    request->wants_saved = type == REQUEST_TOP;
    text_vector list = text_split(arena, words, ' ');
    for (size_t i = 0; i < list.count; i++) {
        const char *word = list.items[i], *equals = strchrnul(word, '=');
        if (text_starts_with(word, "--"))
            TRY(request_set(arena, request,
                            arena_text_part(arena, word + 2, (size_t)(equals - word) - 2),
                            *equals ? equals + 1 : "true"));
        else
            VECTOR_PUSH(arena, &request->operands,
                        file_exists(fixture_path(fixture, word)) ? fixture_path(fixture, word)
                                                                 : word);
    }
    return request_run(arena, request, out);
}

struct result ask(struct fixture *fixture, enum request_type type, const char *format, ...)
{
    struct buffer words = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&words, format, arguments);
    va_end(arguments);
    const char *copy = arena_text(&fixture->arena, buffer_text(&words));
    buffer_release(&words);
    struct result result;
    assert_ok(try_asking(fixture, type, copy, &result));
    return result;
}

void fixture_save(struct fixture *fixture, const char *name, const struct profile *profile)
{
    SCOPED(buffer_release) struct buffer bytes = {0};
    assert_ok(profile_write(profile, &bytes));
    fixture_write(fixture, name, buffer_bytes(&bytes));
}

/* Every site has allocated a little more each minute, so no snapshot is stale. */
static struct profile *heap_at(struct arena *arena, const char *sites, int64_t time_unix_ns,
                               int minute)
{
    struct profile *profile = test_profile_new(arena, "heap", time_unix_ns);
    text_vector list = text_split(arena, sites, ' ');
    for (size_t i = 0; i < list.count; i++) {
        const char *equals = strrchr(list.items[i], '=');
        char *end;
        double mib = strtod(equals + 1, &end);
        int64_t bytes = llround((mib + strtod(end, NULL) * minute) * MIB);
        test_heap_add(arena, profile,
                      arena_text_part(arena, list.items[i], (size_t)(equals - list.items[i])),
                      bytes, bytes + minute * MIB);
    }
    return profile;
}

void fixture_save_heap(struct fixture *fixture, const char *name, const char *sites)
{
    fixture_save(fixture, name, heap_at(&fixture->arena, sites, TEST_EPOCH_NS, 0));
}

void fixture_run_process(struct fixture *fixture, struct test_process process)
{
    SCOPED(store_close) struct store *store = NULL;
    assert_ok(store_open(fixture_path(fixture, "history.db"), STORE_CREATE, &store));
    double gauges[GAUGE_COUNT];
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        gauges[i] = i == GAUGE_LIVE_HEAP_BYTES ? process.live_heap_mib * MIB : NAN;
    text_vector pair = text_split(&fixture->arena, process.label ? process.label : "", '=');
    struct label label = {.key = pair.count ? pair.items[0] : "",
                          .text = pair.count ? pair.items[1] : "",
                          .unit = ""};
    struct origin origin = {.transport = TRANSPORT_SCRAPE,
                            .service = process.service ? process.service : "api",
                            .instance = process.instance ? process.instance : "a",
                            .labels = {&label, pair.count / 2},
                            .release = process.release,
                            .gauges = process.live_heap_mib > 0 ? gauges : process.gauges};
    assert_ok(store_begin(store));
    for (int minute = 0; minute < process.minute_count; minute++) {
        SCOPED(arena_release) struct arena scratch = {0};
        struct put_result put_result;
        origin.time_unix_ns = TEST_EPOCH_NS + process.start_ns + minute * MINUTE_NS;
        assert_ok(store_put(store, &origin,
                            heap_at(&scratch, process.sites, origin.time_unix_ns, minute),
                            &put_result));
    }
    assert_ok(store_commit(store));
}

void fixture_run_replicas(struct fixture *fixture, struct test_process process)
{
    static const char *const instances[] = {"a", "b", "c"};
    for (size_t i = 0; i < COUNT_OF(instances); i++) {
        process.instance = instances[i];
        fixture_run_process(fixture, process);
        process.start_ns += SECOND_NS;
    }
}

const struct diff_row *find_row(const struct diff_result *diff, const char *name)
{
    for (size_t i = 0; i < diff->rows.count; i++)
        if (text_equal(diff->rows.items[i].location.name, name))
            return &diff->rows.items[i];
    return NULL;
}

bool any_contains(const text_vector *texts, const char *part)
{
    for (size_t i = 0; i < texts->count; i++)
        if (strstr(texts->items[i], part))
            return true;
    return false;
}
