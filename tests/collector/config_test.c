/* Configurations and command lines, judged by what --check-config says would be polled. */
#include "base/units.h"
#include "collector/collector.h"
#include "collector/config/tree.h"
#include "collector/target/endpoint.h"
#include "tests/support/test.h"

#define JOB "scrape_configs:\n- job_name: shop\n"
#define TARGET "  static_configs: [{targets: ['a:1']}]\n"

static struct error *describe(struct fixture *fixture, const struct collector_options *options,
                              const char **out)
{
    SCOPED(buffer_release) struct buffer text = {0};
    TRY(collector_check(options, &text));
    *out = arena_text(&fixture->arena, buffer_text(&text));
    return NULL;
}

static struct error *check(struct fixture *fixture, const char *yaml, const char **out)
{
    struct collector_options options = {
        .config_path = fixture_write(fixture, "etc/config.yaml", bytes_of(yaml))};
    return describe(fixture, &options, out);
}

static const char *plan_of(struct fixture *fixture, const char *yaml)
{
    const char *plan;
    assert_ok(check(fixture, yaml, &plan));
    return plan;
}

static void a_bare_job_gets_the_defaults_of_parca(void **state)
{
    assert_string_equal(plan_of(*state, "object_storage: {bucket: {type: FILESYSTEM}}\n" JOB
                                        "  static_configs: [{targets: [a]}]\n"),
                        "Job shop: 1 target\n"
                        "  shop, instance a:80, every 10s\n"
                        "    heap       http://a/debug/pprof/allocs\n"
                        "    goroutine  http://a/debug/pprof/goroutine\n"
                        "    cpu        http://a/debug/pprof/profile?seconds=10\n"
                        "    mutex      http://a/debug/pprof/mutex\n"
                        "    block      http://a/debug/pprof/block\n"
                        "The configuration is valid.\n");
}

static void profiles_paths_and_parameters_make_the_url(void **state)
{
    const char *plan = plan_of(
        *state, JOB TARGET "  scheme: https\n"
                           "  gc: true\n"
                           "  params: {debug: ['0', '1'], token: [secret]}\n"
                           "  relabel_configs: [{target_label: __param_debug, replacement: 2}]\n"
                           "  profiling_config:\n"
                           "    path_prefix: admin/\n"
                           "    pprof_config:\n"
                           "      process_cpu: {enabled: true}\n"
                           "      block: {enabled: false}\n"
                           "      fgprof: {enabled: true, path: /fg, delta: true, seconds: 3}\n"
                           "      unasked: {path: /other}\n");
    assert_contains(plan, "https://a:1/admin/debug/pprof/heap?debug=2&debug=1&token=xxxxx&gc=1\n");
    assert_contains(plan, "/profile?debug=2&debug=1&token=xxxxx\n");
    assert_contains(plan,
                    "fgprof     https://a:1/admin/fg?debug=2&debug=1&token=xxxxx&seconds=3\n");
    assert_lacks(plan, "block");
    assert_lacks(plan, "other");
}

static void garbage_is_collected_wherever_the_handler_can(void **state)
{
    const char *plan =
        plan_of(*state, JOB TARGET
                "  gc: true\n"
                "  profiling_config: {pprof_config: {delta: {enabled: true, path: /delta_heap}}}\n"
                "- job_name: twice\n" TARGET "  gc: true\n  params: {gc: [2]}\n");
    assert_contains(plan, "/delta_heap?gc=1\n");
    assert_contains(plan, "/debug/pprof/heap?gc=2\n");
}

static void seconds_that_go_cannot_read_give_its_default(void **state)
{
    static const struct {
        const char *url;
        int64_t seconds;
    } cases[] = {{"a/profile?seconds=5", 5},
                 {"a/profile?seconds=5s", 30},
                 {"a/profile?seconds=1.5", 30},
                 {"a/profile?seconds=0", 30},
                 {"a/profile", 30},
                 {"a/heap?seconds=5", 5},
                 {"a/heap", 0}};
    struct arena *arena = &((struct fixture *)*state)->arena;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct url url;
        assert_ok(url_parse(arena, cases[i].url, &url));
        assert_int_equal(endpoint_new(arena, &url, NULL).duration_ns, cases[i].seconds * SECOND_NS);
    }
}

static void labels_name_the_service_instance_and_release(void **state)
{
    struct fixture *fixture = *state;
    fixture_write(fixture, "etc/targets/a.json",
                  bytes_of("[{\"targets\": [\"a:1\"], \"labels\": {\"service\": \"api\", "
                           "\"instance\": \"\\ud83d\\ude00\", \"release\": 7}}]"));
    fixture_write(fixture, "etc/targets/b.yml", bytes_of("- targets: [b:2]\n  labels:\n"));
    const char *plan = plan_of(fixture, JOB "  file_sd_configs: [{files: ['targets/*']}]\n");
    assert_contains(plan, "api, instance \xf0\x9f\x98\x80, release 7, every");
    assert_contains(plan, "shop, instance b:2, every");
}

static void numbers_in_json_keep_their_digits(void **state)
{
    fixture_write(*state, "etc/t.json",
                  bytes_of("[{\"targets\": [\"a:1\"], \"labels\": {\"release\":1.10,"
                           "\"service\": \"\\\"2.0\\\\\", \"instance\": 12e3}}]"));
    assert_contains(plan_of(*state, JOB "  file_sd_configs: [{files: [t.json]}]\n"),
                    "\"2.0\\, instance 12e3, release 1.10, every");
}

static void a_missing_target_file_is_not_called_valid(void **state)
{
    fixture_write(*state, "etc/there.json", bytes_of("[]"));
    const char *plan =
        plan_of(*state, JOB "  file_sd_configs: [{files: [there.json, thre.json, '*.yml']}]\n");
    assert_contains(plan, "2 of its target files are missing");
    assert_lacks(plan, "valid");
}

static void anchors_and_merges_share_settings(void **state)
{
    const char *plan = plan_of(*state, "---\nscrape_configs:\n"
                                       "- &base\n  job_name: a\n  scrape_interval: 1m30s\n" TARGET
                                       "- <<: *base\n  job_name: b\n---\n");
    assert_contains(plan, "a, instance a:1, every 1m30s");
    assert_contains(plan, "b, instance a:1, every 1m30s");
}

static void the_way_a_file_was_saved_changes_nothing(void **state)
{
    struct fixture *fixture = *state;
    const char *wanted = plan_of(fixture, JOB TARGET);
    assert_string_equal(plan_of(fixture, "\xef\xbb\xbfscrape_configs:\r\n- job_name: shop \r\n\r\n"
                                         "\xc2\xa0 static_configs:\xc2\xa0[{targets: [' a:1']}]"),
                        wanted);
}

static void mistakes_are_named_with_their_line(void **state)
{
    static const char *const cases[][2] = {
        {JOB "  scrape_intervall: 1s\n",
         "config.yaml: line 3: unknown key 'scrape_intervall'; did you mean 'scrape_interval'?"},
        {"global: {}\n", "line 1: unknown key 'global'; the keys here are scrape_configs"},
        {JOB "  tls_config:\n    cafile: x\n",
         "line 4: unknown key 'cafile'; did you mean 'ca_file'"},
        {JOB "  consul_sd_configs: [{}]\n", "line 3: 'consul_sd_configs' is not supported"},
        {JOB "  oauth2: {client_id: a}\n", "line 3: oauth2 needs a token_url"},
        {JOB "  oauth2: {client_id: a, token_url: b, client_secret_file: missing}\n",
         "etc/missing"},
        {JOB "  oauth2: {client_id: a, token_url: b}\n  bearer_token: c\n", "only one of"},
        {JOB "  oauth2: {grant_type: password}\n", "client_credentials"},
        {JOB "  scrape_interval: soon\n", "line 3: "},
        {JOB "  scheme: [http]\n", "line 3: expected a single value, found a list"},
        {JOB "  gc: true\n  gc: false\n", "line 4: 'gc' is given twice"},
        {JOB "\tgc: true\n", "indent with spaces"},
        {JOB "- job_name: shop\n", "line 3: there are two jobs named 'shop'"},
        {"scrape_configs:\n- gc: true\n", "line 2: the job needs a job_name"},
        {JOB "  relabel_configs:\n  - regex: '('\n", "line 4: bad regular expression"},
        {JOB "  relabel_configs:\n  - action: kep\n", "line 4: 'kep' is not one of replace, keep"},
        {JOB "  relabel_configs:\n  - regex: a\n", "line 4: this rule needs a target_label"},
        {JOB "  profiling_config: {pprof_config: {cpu: {enabled: false}}}\n",
         "line 3: unknown profile 'cpu'; did you mean 'process_cpu'?"},
        {JOB "  static_configs: [{targets: ['http://a:1']}]\n", "line 3: 'http://a:1' is a URL"},
        {JOB "  static_configs: [{targets: ['a:1/b']}]\n", "'a:1/b' is not HOST:PORT"},
        {JOB "  static_configs: [{targets: [a, b], labels: {instance: x}}]\n", "would both be"},
        {JOB "  basic_auth: {password_file: missing}\n", "etc/missing"},
        {JOB "  proxy_connect_header: {A: {files: [missing]}}\n", "etc/missing"},
        {JOB "  bearer_token: a\n  basic_auth: {username: b}\n", "only one of"},
        {JOB "  dns_sd_configs: [{names: [a], type: A}]\n", "line 3: records other than SRV need"},
        {JOB "  kubernetes_sd_configs: [{role: node}]\n", "the role 'node' is not supported"},
        {JOB "  file_sd_configs:\n  - files: [*.json]\n", "line 4: bad YAML"},
        {JOB "---\nscrape_configs: []\n", "line 4: a second document"},
        {"# nothing yet\n", "the file is empty"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *plan;
        struct error *error = check(*state, cases[i][0], &plan);
        assert_contains(error ? error->message : cases[i][0], cases[i][1]);
        error_free(error);
    }
}

static void mistakes_never_quote_a_secret(void **state)
{
    static const char *const cases[] = {
        JOB "  basic_auth: {password:hunter2}\n",
        JOB "  basic_auth: hunter2\n",
        JOB "  bearer_token: *hunter2\n",
        JOB "  bearer_token: 'hunter2\n",
        JOB "  proxy_url: http://ops:hunter2@proxy:port\n",
        JOB "  http_sd_configs: [{url: 'ftp://ops:hunter2@a'}]\n",
        JOB "  static_configs: [{targets: ['http://ops:hunter2@a/?key=hunter2']}]\n",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *plan;
        struct error *error = check(*state, cases[i], &plan);
        assert_non_null(error);
        assert_lacks(error->message, "hunter2");
        error_free(error);
    }
}

static void nesting_and_aliases_meet_limits(void **state)
{
    struct fixture *fixture = *state;
    const struct node *root;
    char *brackets = memset(ARENA_ARRAY(&fixture->arena, char, 100001), '[', 100000);
    assert_error(tree_parse_yaml(&fixture->arena, brackets, &root), ERROR_TOO_LARGE, "limit");
    const char *text = "a0: &a0 [x, x]\n";
    for (int i = 1; i < 50; i++)
        text =
            arena_printf(&fixture->arena, "%sa%d: &a%d [*a%d, *a%d]\n", text, i, i, i - 1, i - 1);
    assert_error(tree_parse_yaml(&fixture->arena, text, &root), ERROR_TOO_LARGE, "limit");
}

static void damaged_files_are_read_or_refused(void **state)
{
    struct fixture *fixture = *state;
    static const char whole[] =
        JOB TARGET "  params: &p {a: [b]}\n  http_headers: {<<: *p, X: {values: [c]}}\n"
                   "  relabel_configs: [{action: labelmap, regex: '__(.+)__'}]\n"
                   "  profiling_config: {pprof_config: {x: {enabled: true, path: /x}}}\n";
    static const char marks[] = "{}[]:,-&*!|>'\"#~ \n\t<x\xff";
    size_t refused_count = 0, round_count = 1000;
    for (size_t round = 0; round < round_count; round++) {
        char *text = arena_text(&fixture->arena, whole);
        text[random_below(fixture, strlen(text))] = marks[random_below(fixture, strlen(marks))];
        const char *plan;
        struct error *error = check(fixture, text, &plan);
        assert_contains(error ? error->message : plan, error ? "config.yaml: " : "is valid");
        refused_count += error != NULL;
        error_free(error);
    }
    assert_in_range(refused_count, 1, round_count - 1);
}

static struct error *check_urls(struct fixture *fixture, const char *urls, const char *profiles,
                                const char **out)
{
    struct collector_options options = {.urls = text_split(&fixture->arena, urls, ' '),
                                        .profiles = text_split(&fixture->arena, profiles, ',')};
    return describe(fixture, &options, out);
}

static void urls_are_completed_and_grouped_by_instance(void **state)
{
    const char *plan;
    assert_ok(
        check_urls(*state,
                   "a:1 a:1/debug/pprof/ a:1/debug/pprof/profile api=https://u:p@b/x/heap?k=v "
                   "api=https://b/y/heap",
                   "", &plan));
    assert_string_equal(plan, "Command line: 3 targets\n"
                              "  a, instance a:1, every 1m\n"
                              "    heap       http://a:1/debug/pprof/heap\n"
                              "    cpu        http://a:1/debug/pprof/profile?seconds=10\n"
                              "  api, instance b:443/x, every 1m\n"
                              "    heap       https://b/x/heap?k=xxxxx\n"
                              "  api, instance b:443/y, every 1m\n"
                              "    heap       https://b/y/heap\n");
    assert_ok(check_urls(*state, "a:1/x/heap", "block,cpu", &plan));
    assert_contains(plan, "http://a:1/x/block\n    cpu        http://a:1/x/profile?seconds=10\n");
    assert_error(check_urls(*state, "a:1/heap a:1/allocs", "", &plan), ERROR_USAGE, "both");
    assert_error(check_urls(*state, "api=a:b", "", &plan), ERROR_USAGE, "'a:b' is not a URL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_bare_job_gets_the_defaults_of_parca),
        TEST(profiles_paths_and_parameters_make_the_url),
        TEST(garbage_is_collected_wherever_the_handler_can),
        TEST(seconds_that_go_cannot_read_give_its_default),
        TEST(labels_name_the_service_instance_and_release),
        TEST(numbers_in_json_keep_their_digits),
        TEST(a_missing_target_file_is_not_called_valid),
        TEST(anchors_and_merges_share_settings),
        TEST(the_way_a_file_was_saved_changes_nothing),
        TEST(mistakes_are_named_with_their_line),
        TEST(mistakes_never_quote_a_secret),
        TEST(nesting_and_aliases_meet_limits),
        TEST(damaged_files_are_read_or_refused),
        TEST(urls_are_completed_and_grouped_by_instance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
