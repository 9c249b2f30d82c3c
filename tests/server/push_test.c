#include "server/push/push.h"

#include "base/units.h"
#include "proto/push.pb-c.h"
#include "tests/support/profiles.h"
#include "tests/support/test.h"

#define FORM_TYPE "multipart/form-data; boundary=\"b0\""
#define FORM_PART(name, content)                                                  \
    "--b0\r\nContent-Disposition: form-data; filename=\"a;name=x\"; name=\"" name \
    "\"\r\n\r\n" content "\r\n"
#define FORM_END "--b0--\r\n"

static const char connect_json[] =
    "{\"series\": [{\"labels\": [{\"name\": \"service_name\", \"value\": \"cart\"},"
    "{\"name\": \"__name__\", \"value\": \"block\"}, {\"name\": \"__delta__\", \"value\": "
    "\"false\"}],"
    "\"samples\": [{\"rawProfile\": \"b25l\", \"ID\": \"1\"}, {\"raw_profile\": \"-_8\"}]}]}";

/* `query` is "a=b&c=d", without escapes. */
static struct http_call call_new(struct fixture *fixture, const char *query,
                                 const char *content_type, struct bytes body)
{
    struct arena *arena = &fixture->arena;
    struct http_call call = {.arena = arena, .sender = "10.0.0.1", .body = body};
    text_vector pairs = text_split(arena, query, '&');
    for (size_t i = 0; i < pairs.count; i++) {
        size_t length = strcspn(pairs.items[i], "=");
        VECTOR_PUSH(arena, &call.query,
                    (struct http_field){arena_text_part(arena, pairs.items[i], length),
                                        pairs.items[i] + length + 1});
    }
    if (content_type)
        VECTOR_PUSH(arena, &call.headers, (struct http_field){"content-type", content_type});
    return call;
}

static struct error *parse(struct fixture *fixture, push_parser *parser, const char *query,
                           const char *content_type, const char *body, push_list *out)
{
    struct http_call call = call_new(fixture, query, content_type, bytes_of(body));
    *out = (push_list){0};
    return parser(&call, out);
}

static struct push ingest(struct fixture *fixture, const char *query, const char *content_type,
                          const char *body)
{
    push_list pushes;
    assert_ok(parse(fixture, push_parse_ingest, query, content_type, body, &pushes));
    assert_int_equal(pushes.count, 1);
    return pushes.items[0];
}

static struct error *ingest_error(struct fixture *fixture, const char *query, const char *form)
{
    push_list pushes;
    return parse(fixture, push_parse_ingest, query, form ? FORM_TYPE : NULL, form ? form : "",
                 &pushes);
}

static void assert_body(const struct push *push, const char *wanted)
{
    assert_int_equal(push->body.size, strlen(wanted));
    assert_memory_equal(push->body.data, wanted, strlen(wanted));
}

static void the_name_gives_service_release_instance_and_session(void **state)
{
    struct origin origin =
        ingest(*state, "name=shop{ pod = a,version=1.4,env=x,__session_id__=7,env=prod,empty=}",
               NULL, "")
            .origin;
    assert_string_equal(origin.service, "shop");
    assert_string_equal(origin.release, "1.4");
    assert_string_equal(origin.instance, "a");
    assert_string_equal(origin.session, "7");
    assert_int_equal(origin.labels.count, 3);
    assert_string_equal(origin.labels.items[0].text, "prod");

    origin =
        ingest(*state, "name=x{service_name=cart,release=r,version=v,instance=i,pod=p}", NULL, "")
            .origin;
    assert_string_equal(origin.service, "cart");
    assert_string_equal(origin.release, "r");
    assert_string_equal(origin.instance, "i");
    assert_string_equal(ingest(*state, "name=x{service_git_ref=abc}", NULL, "").origin.release,
                        "abc");
    assert_null(ingest(*state, "name=x{}", NULL, "").origin.release);
}

static void an_unnamed_instance_depends_on_sender_and_lasting_labels(void **state)
{
    const char *first =
        ingest(*state, "name=x{a=1,b=2,__session_id__=1}", NULL, "").origin.instance;
    assert_string_equal(
        first, ingest(*state, "name=x{b=2,a=1,__session_id__=2}", NULL, "").origin.instance);
    assert_string_not_equal(first, ingest(*state, "name=x{a=1,b=3}", NULL, "").origin.instance);

    struct http_call call = call_new(*state, "name=x{a=1,b=2}", NULL, bytes_of(""));
    push_list pushes = {0};
    call.sender = "10.0.0.2";
    assert_ok(push_parse_ingest(&call, &pushes));
    assert_string_not_equal(first, pushes.items[0].origin.instance);
}

static void the_digit_count_tells_a_times_unit(void **state)
{
    static const char *const spellings[] = {"1700006400", "1700006400000", "1700006400000000",
                                            "1700006400000000000", "20231115"};
    struct fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const char *query = arena_printf(&fixture->arena, "name=x&from=%s&until=", spellings[i]);
        assert_int_equal(ingest(fixture, query, NULL, "").from_unix_ns, 1700006400 * SECOND_NS);
    }
    assert_int_equal(ingest(fixture, "name=x&from=20231399", NULL, "").from_unix_ns,
                     20231399 * SECOND_NS);
    struct push push = ingest(fixture, "name=x&from=now-1h&until=now", NULL, "");
    assert_true(push.until_unix_ns - push.from_unix_ns >= HOUR_NS);
    assert_error(ingest_error(fixture, "name=x&until=99999999999999", NULL), ERROR_USAGE, "until");
}

static void a_form_gives_the_profile_and_tells_block_from_mutex(void **state)
{
    struct push push =
        ingest(*state, "name=x&units=&aggregationType=", FORM_TYPE,
               "preamble\r\n" FORM_PART("sample_type_config",
                                        "{\"delay\": {\"display-name\": \"block_duration\"}}")
                   FORM_PART("profile", "a\r\n\r\n--b\r\n") FORM_END);
    assert_body(&push, "a\r\n\r\n--b\r\n");
    assert_string_equal(push.kind, "block");
    assert_true(push.has_delta_counters);
    push = ingest(*state, "name=x", FORM_TYPE, FORM_PART("profile", "") FORM_END);
    assert_body(&push, "");
    assert_null(push.kind);
    push = ingest(*state, "name=x", "multipart/form-data; boundary=b0; charset=utf-8",
                  "--b0\r\ncontent-disposition: form-data;name=profile\r\n\r\nabc\r\n--b0--");
    assert_body(&push, "abc");
}

static void text_is_described_by_suffix_or_units(void **state)
{
    struct push push = ingest(*state, "name=my.app.alloc_space{}&units=bytes", NULL, "a;b 3");
    assert_string_equal(push.origin.service, "my.app");
    assert_string_equal(push.metric.name, "alloc_space");
    assert_string_equal(ingest(*state, "name=x&units=bytes", NULL, "").metric.name, "inuse_space");
    push = ingest(*state, "name=x&format=lines&sampleRate=50", NULL, "a;b 7\r\n\na;c");
    assert_body(&push, "a;b 7 1\na;c 1\n");
    assert_int_equal(push.sample_period_ns, 20 * MILLISECOND_NS);
    assert_string_equal(ingest(*state, "name=x.cpu&format=pprof", NULL, "").origin.service,
                        "x.cpu");
}

static void bad_requests_say_what_is_wrong(void **state)
{
    static const struct {
        const char *query, *form, *part;
    } cases[] = {
        {"from=1", NULL, "name is missing"},
        {"name={a=b}", NULL, "no service"},
        {"name=x{a=b", NULL, "closing brace"},
        {"name=x{a}", NULL, "key=value"},
        {"name=x{=b}", NULL, "no name"},
        {"name=x&from=soon", NULL, "from"},
        {"name=x&format=jfr", NULL, "'jfr' is not read"},
        {"name=x&units=parsecs", NULL, "parsecs"},
        {"name=x", "nothing", "boundary"},
        {"name=x", FORM_PART("profile", "a"), "cut short"},
        {"name=x", FORM_PART("other", "a") FORM_END, "no part named"},
        {"name=x", FORM_PART("profile", "a") FORM_PART("prev_profile", "a") FORM_END, "upgrade"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_error(ingest_error(*state, cases[i].query, cases[i].form), ERROR_USAGE,
                     cases[i].part);
}

static void labels_are_held_to_their_limits(void **state)
{
    struct fixture *fixture = *state;
    const char *labels = "";
    for (int i = 0; i < MAX_PUSH_LABEL_COUNT; i++)
        labels = arena_printf(&fixture->arena, "%sk%d=v,", labels, i);
    assert_ok(ingest_error(fixture, arena_printf(&fixture->arena, "name=x{%s}", labels), NULL));
    assert_error(
        ingest_error(fixture, arena_printf(&fixture->arena, "name=x{%sa=b}", labels), NULL),
        ERROR_TOO_LARGE, "limit");
    const char *long_value =
        arena_printf(&fixture->arena, "name=x{a=%0*d}", MAX_PUSH_LABEL_BYTES + 1, 0);
    assert_error(ingest_error(fixture, long_value, NULL), ERROR_TOO_LARGE, "limit");
}

static struct bytes connect_proto(struct arena *arena, size_t sample_count)
{
    Push__Label label = PUSH__LABEL__INIT, *labels[] = {&label};
    Push__Sample sample = PUSH__SAMPLE__INIT;
    Push__Series series = PUSH__SERIES__INIT, *all_series[] = {&series};
    Push__Request request = PUSH__REQUEST__INIT;
    label.name = "service_name";
    label.value = "cart";
    sample.raw_profile = (ProtobufCBinaryData){3, (uint8_t *)"one"};
    series.labels = labels;
    series.n_labels = 1;
    series.samples = ARENA_ARRAY(arena, Push__Sample *, sample_count);
    while (series.n_samples < sample_count)
        series.samples[series.n_samples++] = &sample;
    request.series = all_series;
    request.n_series = 1;
    uint8_t *data = arena_allocate(arena, 1, push__request__get_packed_size(&request));
    return (struct bytes){data, push__request__pack(&request, data)};
}

static void connect_is_read_in_both_codecs(void **state)
{
    struct fixture *fixture = *state;
    push_list pushes;
    assert_ok(parse(fixture, push_parse_connect_json, "", NULL, connect_json, &pushes));
    assert_int_equal(pushes.count, 2);
    assert_body(&pushes.items[0], "one");
    assert_body(&pushes.items[1], "\xfb\xff");
    assert_string_equal(pushes.items[1].kind, "block");
    assert_true(pushes.items[1].has_delta_counters);

    struct http_call call = call_new(fixture, "", NULL, connect_proto(&fixture->arena, 1));
    assert_ok(push_parse_connect_proto(&call, &pushes));
    assert_string_equal(pushes.items[2].origin.service, "cart");
    assert_body(&pushes.items[2], "one");
    assert_false(pushes.items[2].has_delta_counters);
}

static void connect_refuses_other_shapes_and_countless_items(void **state)
{
    static const char *const bodies[] = {
        "[]", "{\"series\": {}}", "{\"series\": [{\"samples\": []}]}",
        "{\"series\": [{\"labels\": [{\"name\": 1}]}]}",
        ("{\"series\": [{\"labels\": [{\"name\": \"service_name\", \"value\": \"a\"}],"
         "\"samples\": [{\"rawProfile\": \"a!\"}]}]}")};
    struct fixture *fixture = *state;
    push_list pushes;
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        assert_error(parse(fixture, push_parse_connect_json, "", NULL, bodies[i], &pushes),
                     ERROR_USAGE, "");
    assert_error(parse(fixture, push_parse_connect_proto, "", NULL, "<html>", &pushes), ERROR_USAGE,
                 "protobuf");
    const size_t counts[] = {MAX_PUSH_PROFILE_COUNT + 1, 500000};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        struct http_call call =
            call_new(fixture, "", NULL, connect_proto(&fixture->arena, counts[i]));
        pushes = (push_list){0};
        assert_error(push_parse_connect_proto(&call, &pushes), ERROR_TOO_LARGE, "limit");
    }
}

/* Each copy has a heap block of exactly its size, so a sanitizer sees any read past it. */
static void damaged_bodies_are_refused_or_stay_in_bounds(void **state)
{
    struct fixture *fixture = *state;
    const struct {
        push_parser *parser;
        struct bytes body;
    } seeds[] = {
        {push_parse_ingest,
         bytes_of(FORM_PART("sample_type_config", "{}") FORM_PART("profile", "abc") FORM_END)},
        {push_parse_connect_json, bytes_of(connect_json)},
        {push_parse_connect_proto, connect_proto(&fixture->arena, 3)},
    };
    size_t accepted_count = 0, round_count = 6000;
    for (size_t round = 0; round < round_count; round++) {
        struct bytes seed = seeds[round % 3].body;
        size_t size = round % 2 ? seed.size : 1 + random_below(fixture, seed.size);
        uint8_t *damaged = memcpy(memory_allocate(size), seed.data, size);
        damaged[random_below(fixture, size)] = (uint8_t)random_below(fixture, 256);
        struct http_call call =
            call_new(fixture, "name=x", FORM_TYPE, (struct bytes){damaged, size});
        push_list pushes = {0};
        struct error *error = seeds[round % 3].parser(&call, &pushes);
        for (size_t i = 0; i < pushes.count; i++)
            assert_true(pushes.items[i].body.size < size && *pushes.items[i].origin.service);
        accepted_count += !error;
        error_free(error);
        free(damaged);
    }
    assert_in_range(accepted_count, 1, round_count / 2);
}

static void allocations_become_deltas_over_the_period_and_use_stays_a_level(void **state)
{
    struct fixture *fixture = *state;
    struct push push =
        ingest(fixture, "name=x&format=pprof&from=1700000000&until=1700000015", NULL, "");
    struct profile *profile = test_profile_new(&fixture->arena, "heap", 0);
    struct sample_types *sample_types = &profile->sample_types;
    struct metric *in_use =
        &sample_types->metrics[sample_types_find_metric(sample_types, "inuse_space")];
    profile->duration_ns = 2000;
    in_use->temporality = TEMPORALITY_DELTA; /* what a parser makes of any duration */
    push_amend(&fixture->arena, &push, profile);
    assert_int_equal(in_use->temporality, TEMPORALITY_LEVEL);
    assert_int_equal(
        sample_types->metrics[sample_types_find_metric(sample_types, "alloc_space")].temporality,
        TEMPORALITY_DELTA);
    assert_int_equal(profile->duration_ns, 15 * SECOND_NS);

    profile = test_profile_new(&fixture->arena, "cpu", 0);
    profile->duration_ns = 10 * SECOND_NS;
    push_amend(&fixture->arena, &push, profile);
    assert_int_equal(profile->duration_ns, 10 * SECOND_NS);
}

static void node_names_lose_their_lines(void **state)
{
    static const char *const names[][2] = {
        {"./a.js:load:12", "./a.js:load"},
        {"./a.js:(anonymous:L#3:C#9):3", "./a.js:(anonymous)"},
        {"node:internal/timers", "node:internal/timers"},
    };
    struct fixture *fixture = *state;
    struct push push = ingest(fixture, "name=x&format=pprof&spyName=nodespy", NULL, "");
    struct profile *profile = test_profile_new(&fixture->arena, "heap", 0);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        VECTOR_PUSH(&fixture->arena, &profile->stack_table.functions,
                    (struct function){names[i][0]});
    push_amend(&fixture->arena, &push, profile);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(profile->stack_table.functions.items[i].name, names[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_name_gives_service_release_instance_and_session),
        TEST(an_unnamed_instance_depends_on_sender_and_lasting_labels),
        TEST(the_digit_count_tells_a_times_unit),
        TEST(a_form_gives_the_profile_and_tells_block_from_mutex),
        TEST(text_is_described_by_suffix_or_units),
        TEST(bad_requests_say_what_is_wrong),
        TEST(labels_are_held_to_their_limits),
        TEST(connect_is_read_in_both_codecs),
        TEST(connect_refuses_other_shapes_and_countless_items),
        TEST(damaged_bodies_are_refused_or_stay_in_bounds),
        TEST(allocations_become_deltas_over_the_period_and_use_stays_a_level),
        TEST(node_names_lose_their_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
