#include "collector/config/relabel.h"
#include "collector/discovery/kubernetes.h"
#include "collector/target/target.h"
#include "tests/support/test.h"

/* Labels are written "a=1 b=2", and come back sorted; NULL if the target is dropped. */
static const char *run(struct fixture *fixture, const char *rules_text, const char *labels_text)
{
    struct arena *arena = &fixture->arena;
    const struct node *node;
    relabel_rules rules = {0};
    assert_ok(tree_parse_yaml(arena, rules_text, &node));
    assert_ok(relabel_read_rules(&(struct config_context){arena}, node, &rules));
    label_list labels = {0};
    text_vector pairs = text_split(arena, labels_text, ' ');
    for (size_t i = 0; i < pairs.count; i++) {
        text_vector pair = text_split(arena, pairs.items[i], '=');
        labels_set(arena, &labels, pair.items[0], pair.items[1]);
    }
    bool is_kept;
    assert_ok(relabel(arena, &rules, &labels, &is_kept));
    labels_sort(&labels);
    pairs.count = 0;
    for (size_t i = 0; i < labels.count; i++)
        VECTOR_PUSH(arena, &pairs,
                    arena_printf(arena, "%s=%s", labels.items[i].key, labels.items[i].text));
    return is_kept ? text_join(arena, pairs.items, pairs.count, " ") : NULL;
}

static void every_action_does_what_prometheus_documents(void **state)
{
    static const char *const cases[][3] = {
        {"{source_labels: [a, x, b], target_label: c}", "a=1 b=2", "a=1 b=2 c=1;;2"},
        {"{source_labels: [a, b], separator: '', target_label: a}", "a=1 b=2", "a=12 b=2"},
        {"{source_labels: a, regex: 'v(?P<n>\\d+?)-(.+)', target_label: $2, replacement: '${n}x'}",
         "a=v12-key", "a=v12-key key=12x"},
        {"{source_labels: [a], regex: b, target_label: a, replacement: x}", "a=abc", "a=abc"},
        {"{target_label: a, replacement: ''}", "a=1 b=2", "b=2"},
        {"{action: keep, source_labels: [a], regex: true}", "a=true", "a=true"},
        {"{action: keep, source_labels: [a], regex: 'x|true'}", "a=untrue", NULL},
        {"{action: Drop, source_labels: [a], regex: ''}", "b=1", NULL},
        {"{action: keepequal, source_labels: [a], target_label: b}", "a=1 b=1", "a=1 b=1"},
        {"{action: keepequal, source_labels: [a], target_label: b}", "a=1 b=2", NULL},
        {"{action: dropequal, source_labels: [a], target_label: b}", "a=1 b=1", NULL},
        {"{action: lowercase, source_labels: [a], target_label: b}", "a=AbC", "a=AbC b=abc"},
        {"{action: uppercase, source_labels: [a], target_label: a}", "a=AbC", "a=ABC"},
        /* The MD5 of "abc" ends in d6963f7d28e17f72, which is 15462616177412505458. */
        {"{action: hashmod, source_labels: [a], modulus: 1000, target_label: b}", "a=abc",
         "a=abc b=458"},
        {"{action: labelmap, regex: 'm_(.+)'}", "m_a=1 m_b=2 a=0", "a=1 b=2 m_a=1 m_b=2"},
        {"{action: labeldrop, regex: 'm_.*'}", "m_a=1 m_b=2 am_=0", "am_=0"},
        {"{action: labelkeep, regex: 'm_.*'}", "m_a=1 m_b=2 am_=0", "m_a=1 m_b=2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *got = run(*state, cases[i][0], cases[i][1]);
        if (!text_equal(got, cases[i][2]))
            test_fail(__FILE__, __LINE__, "%s gave %s", cases[i][0], got ? got : "a drop");
    }
}

static void labels_that_keep_doubling_meet_a_limit(void **state)
{
    struct fixture *fixture = *state;
    struct config_context context = {&fixture->arena};
    const struct node *node;
    relabel_rules rules = {0};
    assert_ok(tree_parse_yaml(&fixture->arena, "{source_labels: [a, a], target_label: a}", &node));
    for (int i = 0; i < 60; i++)
        assert_ok(relabel_read_rules(&context, node, &rules));
    assert_error(relabel(&fixture->arena, &rules, &(label_list){0}, &(bool){0}), ERROR_TOO_LARGE,
                 "limit");
}

/* A pod of a Deployment, with a sidecar in front of the program. */
static const char pod_template[] =
    "{\"metadata\": {\"namespace\": \"prod\", \"name\": \"shop-7d4b9-x2\", \"annotations\": {%s},"
    " \"ownerReferences\": [{\"controller\": true, \"kind\": \"ReplicaSet\", \"name\": "
    "\"shop-7d4b9\"}]},"
    " \"spec\": {\"initContainers\": [{\"name\": \"setup\", \"image\": \"setup:1\"}], "
    "\"containers\": ["
    "  {\"name\": \"proxy\", \"image\": \"proxy:9\", \"ports\": [{\"containerPort\": 15090}]},"
    "  {\"name\": \"app\", \"image\": \"registry:5000/shop:1.4\","
    "   \"ports\": [{\"name\": \"debug\", \"containerPort\": 6060}]}]},"
    " \"status\": {\"phase\": \"Running\", \"podIP\": \"fd00::7\"}}";

/* "SERVICE INSTANCE RELEASE URL..." of the pod's one target, or "". */
static const char *run_preset(struct fixture *fixture, const char *preset, const char *annotations)
{
    struct arena *arena = &fixture->arena;
    const char *text =
        arena_printf(arena, "scrape_configs: [{job_name: pods, relabel_presets: [%s]}]", preset);
    json_t *pod;
    struct config *config;
    address_list addresses = {0};
    assert_ok(config_load(fixture_write(fixture, "config.yaml", bytes_of(text)), &config));
    assert_ok(json_parse(bytes_of(arena_printf(arena, pod_template, annotations)), &pod));
    pod_add_addresses(arena, pod, &addresses);
    json_release(&pod);
    assert_int_equal(addresses.count, 3);

    static const struct collector_options options = {0};
    struct target_builder builder = {.options = &options, .job = config->jobs.items};
    struct error *error = NULL;
    for (size_t i = 0; i < addresses.count; i++)
        target_builder_add_discovered(&builder, &addresses.items[i], &error);
    assert_ok(error);
    assert_in_range(builder.targets.count, 0, 1);
    text = "";
    if (builder.targets.count) {
        const struct target *target = builder.targets.items[0];
        text = arena_printf(arena, "%s %s %s", target->service, target->instance, target->release);
        for (size_t i = 0; i < target->endpoints.count; i++)
            text = arena_printf(arena, "%s %s", text, target->endpoints.items[i].url);
    }
    target_builder_release(&builder);
    config_free(&config);
    return text;
}

static void parca_annotations_choose_the_pod_and_its_container(void **state)
{
    assert_string_equal(run_preset(*state, "parca", "\"parca.dev/port\": \"6060\""), "");
    const char *target = run_preset(*state, "parca",
                                    "\"parca.dev/scrape\": \"true\", \"parca.dev/port\": \"6060\","
                                    "\"parca.dev/path\": \"/admin/pprof/\"");
    assert_contains(target,
                    "shop prod/shop-7d4b9-x2 1.4 http://[fd00::7]:6060/admin/pprof/allocs ");
    assert_contains(target, "http://[fd00::7]:6060/admin/pprof/profile?seconds=10 ");
}

static void grafana_annotations_choose_each_profile(void **state)
{
    assert_string_equal(run_preset(*state, "grafana", ""), "");
    assert_string_equal(run_preset(*state, "grafana",
                                   "\"profiles.grafana.com/service_name\": \"store\","
                                   "\"profiles.grafana.com/memory.scrape\": \"true\","
                                   "\"profiles.grafana.com/memory.port_name\": \"debug\","
                                   "\"profiles.grafana.com/block.scrape\": \"false\","
                                   "\"profiles.grafana.com/cpu.scrape\": \"true\","
                                   "\"profiles.grafana.com/cpu.port\": \"6060\","
                                   "\"profiles.grafana.com/cpu.scheme\": \"https\","
                                   "\"profiles.grafana.com/cpu.path\": \"/cpu\""),
                        "store prod/shop-7d4b9-x2 1.4 https://[fd00::7]:6060/cpu?seconds=10 "
                        "http://[fd00::7]:6060/debug/pprof/allocs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_action_does_what_prometheus_documents),
        TEST(labels_that_keep_doubling_meet_a_limit),
        TEST(parca_annotations_choose_the_pod_and_its_container),
        TEST(grafana_annotations_choose_each_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
