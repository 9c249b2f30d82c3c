#include "tests/support/parsing.h"

#define CALL(name, url, line) \
    "'callFrame':{'functionName':'" name "','url':'" url "','lineNumber':" #line "}"
#define NODES                                                               \
    "'nodes':[{'id':1," CALL(                                               \
        "(root)", "",                                                       \
        -1) ",'children':[7,3]},"                                           \
            "{'id':7," CALL("", "file:///app/server.js?v=2",                \
                            0) ",'hitCount':1,'children':[4]},"             \
                               "{'id':4," CALL("\\ud83d\\ude00", "node:fs", \
                                               9) ",'hitCount':3},"         \
                                                  "{'id':3," CALL(          \
                                                      "(idle)", "",         \
                                                      -1) "}],'startTime':100,'endTime':200"

/* JSON written with single quotes. */
static struct bytes json(struct fixture *fixture, const char *text)
{
    char *copy = arena_text(&fixture->arena, text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return bytes_of(copy);
}

static void a_sample_lasts_until_the_next_and_idling_is_no_cpu(void **state)
{
    struct profile *profile = parse_bytes(
        *state, json(*state, "{" NODES ",'samples':[7,4,4,3],'timeDeltas':[10,20,-5,25]}"));
    assert_sample_types(*state, profile,
                        "cpu: samples/count/delta wall/nanoseconds/delta *cpu/nanoseconds/delta");
    assert_sites(*state, profile,
                 "(anonymous) server.js:1 1 20000 20000\n"
                 "(anonymous) server.js:1;\xf0\x9f\x98\x80:10 2 20000 20000\n(idle) 1 50000 0\n");
    assert_int_equal(profile->duration_ns, 100000);
    assert_string_equal(profile->stack_table.functions.items[1].file, "/app/server.js?v=2");
}

static void hit_counts_serve_without_a_timeline(void **state)
{
    assert_sites(*state, parse_bytes(*state, json(*state, "{'profile':{" NODES "}}")),
                 "(anonymous) server.js:1 1 25000 25000\n"
                 "(anonymous) server.js:1;\xf0\x9f\x98\x80:10 3 75000 75000\n");
}

static void the_older_form_nests_its_nodes(void **state)
{
    const char *text = "{'head':{'functionName':'(root)','id':1,'children':[\n"
                       "{'functionName':'f','lineNumber':3,'id':2,'children':[]}]},\n"
                       "'startTime':1,'endTime':2,'samples':[2],'timestamps':[1500000]}";
    assert_sites(*state, parse_bytes(*state, json(*state, text)), "f:3 1 500000000 500000000\n");
}

static void heap_nodes_hold_their_own_bytes_once(void **state)
{
    const char *text = "{'head':{" CALL(
        "(root)", "",
        -1) ",'selfSize':0,'children':["
            "{" CALL("a", "", 0) ",'selfSize':64,'children':["
                                 "{" CALL("", "", -1) ",'selfSize':4294967296,'children':[]}]}]},"
                                                      "'samples':[{'size':64,'nodeId':2}]}";
    struct profile *profile = parse_bytes(*state, json(*state, text));
    assert_sample_types(*state, profile, "heap: *inuse_space/bytes/level");
    assert_sites(*state, profile, "a:1 64\na:1;(anonymous) 4294967296\n");
}

static void broken_trees_are_refused(void **state)
{
    static const char *const cases[][2] = {
        {"{" NODES ",'samples':[9],'timeDeltas':[1]}", "node 9 is not in the profile"},
        {"{'nodes':[{'id':1,'functionName':'f','children':[2]}]}", "node 2 is not"},
        {"{'nodes':[{'id':1,'functionName':'f'},{'id':1}]}", "duplicate node id 1"},
        {"{'nodes':[{'id':1,'functionName':'f','hitCount':1,'parent':2},{'id':2,'parent':1}]}",
         "cycle"},
        {"{'nodes':['functionName']}", "not an object"},
        {"{'callFrame':{}}", "no V8 profile"},
        {"{" NODES, "bad JSON"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(*state, json(*state, cases[i][0]), cases[i][1]);
}

static void other_json_is_called_by_its_name(void **state)
{
    static const char *const cases[][2] = {
        {"{\"metadata\":{},\"traceEvents\":[{\"args\":{\"callFrame\":{}}}]}", "Chrome trace"},
        {"[\n{\"pid\":1,\"ph\":\"X\",\"args\":{\"functionName\":\"f\"}}]", "Chrome trace"},
        {"{\"functionName\":\"resize\",\"memory\":128}", "this is JSON, not a profile"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(*state, bytes_of(cases[i][0]), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_sample_lasts_until_the_next_and_idling_is_no_cpu),
        TEST(hit_counts_serve_without_a_timeline),
        TEST(the_older_form_nests_its_nodes),
        TEST(heap_nodes_hold_their_own_bytes_once),
        TEST(broken_trees_are_refused),
        TEST(other_json_is_called_by_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
