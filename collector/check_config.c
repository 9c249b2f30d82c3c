/* --check-config: what would be polled, as far as that can be told without the network. */
#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "collector/collector_private.h"

static void describe_targets(const struct target_builder *builder, struct buffer *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    for (size_t i = 0; i < builder->targets.count; i++) {
        const struct target *target = builder->targets.items[i];
        text_add_printable(out, arena_printf(&scratch, "  %s, instance %s%s%s, every %s",
                                             target->service, target->instance,
                                             target->release ? ", release " : "",
                                             target->release ? target->release : "",
                                             duration_format(target->interval_ns).text));
        for (size_t j = 0; j < target->endpoints.count; j++) {
            const struct endpoint *endpoint = &target->endpoints.items[j];
            buffer_add_char(out, '\n');
            text_add_printable(
                out, arena_printf(&scratch, "    %-10s %s", endpoint->kind, endpoint->shown_url));
        }
        buffer_add_char(out, '\n');
    }
}

static struct error *add_local_targets(const struct provider *provider,
                                       struct target_builder *builder)
{
    SCOPED(arena_release) struct arena scratch = {0};
    provider_parts parts = provider->type->list(&scratch, provider);
    address_list addresses = {0};
    for (size_t i = 0; i < parts.count; i++)
        TRY_WRAP(provider->type->read(&scratch, provider, parts.items[i].name, NULL, &addresses),
                 "%s", parts.items[i].name);
    struct error *error = NULL;
    for (size_t i = 0; i < addresses.count; i++)
        target_builder_add_discovered(builder, &addresses.items[i], &error);
    return error;
}

static struct error *describe_job(const struct collector_options *options, const struct job *job,
                                  struct buffer *out)
{
    SCOPED(target_builder_release) struct target_builder builder = {options, job};
    SCOPED(buffer_release) struct buffer remote = {0};
    for (size_t i = 0; i < job->providers.count; i++) {
        const struct provider *provider = &job->providers.items[i];
        if (provider->type->is_local)
            TRY(add_local_targets(provider, &builder));
        else
            buffer_printf(&remote, ", and those that %s discovery finds", provider->type->name);
    }
    buffer_printf(out, "Job %s: %zu target%s%s\n", text_printable(&builder.arena, job->name),
                  builder.targets.count, text_plural(builder.targets.count), buffer_text(&remote));
    describe_targets(&builder, out);
    return NULL;
}

static size_t warn_of_missing_files(const struct job *job)
{
    SCOPED(arena_release) struct arena scratch = {0};
    text_vector missing = providers_find_missing(&scratch, &job->providers);
    for (size_t i = 0; i < missing.count; i++)
        log_message("warning: job %s: no such target file: %s", job->name, missing.items[i]);
    return missing.count;
}

struct error *collector_check(const struct collector_options *options, struct buffer *out)
{
    struct job url_job = job_from_options(options);
    SCOPED(target_builder_release) struct target_builder urls = {options, &url_job};
    TRY(collector_build_urls(&urls));
    if (urls.targets.count)
        buffer_printf(out, "Command line: %zu target%s\n", urls.targets.count,
                      text_plural(urls.targets.count));
    describe_targets(&urls, out);
    if (!options->config_path)
        return NULL;
    SCOPED(config_free) struct config *config = NULL;
    TRY(config_load(options->config_path, &config));
    for (size_t i = 0; i < config->jobs.count; i++)
        TRY_WRAP(describe_job(options, &config->jobs.items[i], out), "%s: job %s",
                 options->config_path, config->jobs.items[i].name);
    size_t missing_count = 0;
    for (size_t i = 0; i < config->jobs.count; i++)
        missing_count += warn_of_missing_files(&config->jobs.items[i]);
    if (missing_count)
        buffer_printf(out,
                      "The configuration has no errors, but %zu of its target files %s missing.\n",
                      missing_count, missing_count == 1 ? "is" : "are");
    else
        buffer_add_text(out, "The configuration is valid.\n");
    return NULL;
}
