#include "collector/target/jobs.h"

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "collector/config/http_client.h"
#include "collector/target/gauges.h"

#define JOB(name) offsetof(struct job, name)

static const int64_t default_interval_ns = 10 * SECOND_NS;

static const struct profile_config built_in_profiles[] = {
    {"memory", PPROF_DIRECTORY "allocs", .is_enabled = true},
    {"goroutine", PPROF_DIRECTORY "goroutine", .is_enabled = true},
    {"process_cpu", PPROF_DIRECTORY "profile", .is_enabled = true, .is_delta = true},
    {"mutex", PPROF_DIRECTORY "mutex", .is_enabled = true},
    {"block", PPROF_DIRECTORY "block", .is_enabled = true},
    {"goroutineleak", PPROF_DIRECTORY "goroutineleak"},
};

static struct error *read_sample_type(const struct config_context *context, const struct node *node,
                                      void *field)
{
    static const struct field table[] = {
        {"type", field_read_text, offsetof(struct sample_type, name)},
        {"unit", field_read_text, offsetof(struct sample_type, unit)},
        {0},
    };
    struct sample_type type = {0};
    TRY(fields_read(context, node, table, &type));
    if (!type.name || !type.unit)
        return node_error(node, "keep_sample_type needs both a type and a unit");
    VECTOR_PUSH(context->arena, (sample_type_list *)field, type);
    return NULL;
}

/* The built-in profile that a name misspells, or is another word for; or NULL. */
static const char *suggest_profile(const char *typed)
{
    const char *names[COUNT_OF(built_in_profiles)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        names[i] = built_in_profiles[i].name;
        if (text_equal(endpoint_known_kind(names[i]), endpoint_known_kind(typed)))
            return names[i];
    }
    return text_suggest(typed, names, COUNT_OF(names));
}

/* As in Parca, a built-in profile that is mentioned keeps only its path and that it is enabled. */
static struct error *read_profile(const struct config_context *context, const struct node *name,
                                  const struct node *node, struct job *job)
{
    static const struct field table[] = {
        {"enabled", field_read_bool, offsetof(struct profile_config, is_enabled)},
        {"path", field_read_optional, offsetof(struct profile_config, path)},
        {"delta", field_read_bool, offsetof(struct profile_config, is_delta)},
        {"seconds", field_read_count, offsetof(struct profile_config, seconds)},
        {"keep_sample_type", read_sample_type, offsetof(struct profile_config, kept_types),
         .is_list = true},
        {0},
    };
    size_t index = 0;
    while (index < job->profiles.count && !text_equal(job->profiles.items[index].name, name->text))
        index++;
    if (index == job->profiles.count)
        VECTOR_PUSH(context->arena, &job->profiles, (struct profile_config){.name = name->text});
    struct profile_config *profile = &job->profiles.items[index];
    profile->is_delta = profile->is_delta && node->type == NODE_NULL;
    TRY(fields_read(context, node, table, profile));
    if (profile->path)
        return NULL;
    const char *suggestion = suggest_profile(name->text);
    if (suggestion)
        return node_error(name, "unknown profile '%s'; did you mean '%s'?", name->text, suggestion);
    return profile->is_enabled ? node_error(name, "the profile '%s' needs a path", name->text)
                               : NULL;
}

static struct error *read_profiles(const struct config_context *context, const struct node *node,
                                   void *job)
{
    TRY(node_expect(node, NODE_MAPPING));
    for (size_t i = 0; i < node->items.count; i += 2)
        TRY(read_profile(context, node->items.items[i], node->items.items[i + 1], job));
    return NULL;
}

static struct error *read_profiling(const struct config_context *context, const struct node *node,
                                    void *job)
{
    static const struct field table[] = {
        {"path_prefix", field_read_text, JOB(path_prefix)},
        {"pprof_config", read_profiles, 0},
        {0},
    };
    return fields_read(context, node, table, job);
}

static struct error *read_parameters(const struct config_context *context, const struct node *node,
                                     void *field)
{
    struct job *job = field;
    TRY(node_expect(node, NODE_MAPPING));
    for (size_t i = 0; i < node->items.count; i += 2) {
        struct parameter parameter = {.name = node->items.items[i]->text};
        TRY(field_read_texts(context, node->items.items[i + 1], &parameter.values));
        VECTOR_PUSH(context->arena, &job->parameters, parameter);
    }
    return NULL;
}

static struct error *read_scheme(const struct config_context *context, const struct node *node,
                                 void *field)
{
    static const char *const schemes[] = {"http", "https", NULL};
    (void)context;
    int position;
    TRY(node_choose(node, schemes, &position));
    *(const char **)field = schemes[position];
    return NULL;
}

static const struct field page_fields[] = {
    {"path", field_read_optional, offsetof(struct page_config, path)},
    {"port", field_read_port, offsetof(struct page_config, port)},
    {0},
};

static struct error *read_request_counter(const struct config_context *context,
                                          const struct node *node, void *field)
{
    TRY(field_read_optional(context, node, field));
    const char *name = *(const char **)field;
    return name ? node_blame(node, request_counter_check(name)) : NULL;
}

static struct error *read_gauges(const struct config_context *context, const struct node *node,
                                 void *job)
{
    static const struct field table[] = {
        {"enabled", field_read_bool, JOB(reads_gauges)},
        {"requests", read_request_counter, JOB(request_counter)},
        {"memstats_interval", field_read_period_or_off, JOB(memstats_interval_ns)},
        {.included = page_fields, .offset = JOB(gauges)},
        {0},
    };
    return fields_read(context, node, table, job);
}

static struct error *read_release(const struct config_context *context, const struct node *node,
                                  void *field)
{
    static const struct field table[] = {
        {.included = page_fields, .offset = offsetof(struct release_config, page)},
        {"metric", field_read_optional, offsetof(struct release_config, metric)},
        {"field", field_read_optional, offsetof(struct release_config, field)},
        {0},
    };
    const struct release_config *release = field;
    if (node->type == NODE_SCALAR)
        return node_error(node, "a fixed release is a label: labels: {release: NAME}");
    TRY(fields_read(context, node, table, field));
    if (!release->page.path == !release->metric)
        return node_error(node, "release needs either a path or a metric");
    return NULL;
}

static const struct field job_fields[] = {
    {"job_name", field_read_optional, JOB(name)},
    {"scrape_interval", field_read_period, JOB(interval_ns)},
    {"scrape_timeout", field_read_period, JOB(timeout_ns)},
    {"fast_interval", field_read_period_or_off, JOB(fast_interval_ns)},
    {"scheme", read_scheme, JOB(scheme)},
    {"params", read_parameters, 0},
    {"profiling_config", read_profiling, 0},
    {"normalized_addresses", field_ignore, 0},
    {"gc", field_read_bool, JOB(forces_gc)},
    {"gauges", read_gauges, 0},
    {"release", read_release, JOB(release)},
    {"relabel_presets", field_ignore, 0}, /* read first, wherever it stands */
    {"relabel_configs", relabel_read_rules, JOB(rules)},
    {.included = provider_fields, .offset = JOB(providers)},
    {.included = client_fields, .offset = JOB(client)},
    {0},
};

static struct error *read_job(const struct config_context *context, const struct node *node,
                              void *field)
{
    struct config *config = field;
    struct job job = {.interval_ns = default_interval_ns,
                      .scheme = "http",
                      .path_prefix = "",
                      .reads_gauges = true};
    for (size_t i = 0; i < COUNT_OF(built_in_profiles); i++)
        VECTOR_PUSH(context->arena, &job.profiles, built_in_profiles[i]);
    TRY(relabel_read_presets(context, node_get(node, "relabel_presets"), &job.rules));
    TRY(fields_read(context, node, job_fields, &job));
    if (!job.name)
        return node_error(node, "the job needs a job_name");
    for (size_t i = 0; i < config->jobs.count; i++)
        if (text_equal(config->jobs.items[i].name, job.name))
            return node_error(node_get(node, "job_name"), "there are two jobs named '%s'",
                              job.name);
    if (job.release.metric && !job.reads_gauges)
        return node_error(node_get(node, "release"),
                          "the metric is read with the gauges, which are off");
    TRY(node_blame(node, client_check(&job.client)));
    VECTOR_PUSH(context->arena, &config->jobs, job);
    return NULL;
}

static struct error *read_file(const char *path, struct config *config)
{
    static const struct field table[] = {
        {"scrape_configs", read_job, .is_list = true},
        {"object_storage", field_ignore, 0},
        {"debug_info", field_ignore, 0}, /* its name in early versions of Parca */
        {0},
    };
    struct config_context context = config_context_of_file(&config->arena, path);
    context.grants = &config->grants;
    const char *text;
    const struct node *root;
    TRY(file_read_text(&config->arena, path, TREE_LIMIT_BYTES, &text));
    TRY(tree_parse_yaml(&config->arena, text, &root));
    /* More likely a file that is being written than a wish to drop every target. */
    if (root->type == NODE_NULL)
        return error_new(ERROR_BAD_INPUT, "the file is empty; it needs scrape_configs");
    return fields_read(&context, root, table, config);
}

struct error *config_load(const char *path, struct config **out)
{
    SCOPED(config_free) struct config *config = memory_allocate(sizeof *config);
    TRY_WRAP(read_file(path, config), "%s", path);
    *out = config;
    config = NULL;
    return NULL;
}

void config_free(struct config **config)
{
    if (!*config)
        return;
    oauth_stop(&(*config)->grants);
    arena_release(&(*config)->arena);
    free(*config);
    *config = NULL;
}
