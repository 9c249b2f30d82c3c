/* Targets from discovery, made as Parca makes them: each pair of an address and a profile is
 * relabeled by itself, and its URL is then built from its labels. */
#include "base/text.h"
#include "base/units.h"
#include "collector/target/target.h"

#define PARAMETER_PREFIX "__param_"

/* Joins with single slashes, and without a final one. */
static const char *path_join(struct arena *arena, const char *prefix, const char *path)
{
    text_vector segments = text_split(arena, arena_printf(arena, "%s/%s", prefix, path), '/');
    return arena_printf(arena, "/%s", text_join(arena, segments.items, segments.count, "/"));
}

static label_list initial_labels(struct arena *arena, const struct job *job,
                                 const struct profile_config *profile, const label_list *discovered)
{
    label_list labels = {0};
    labels_set(arena, &labels, "job", job->name);
    labels_set(arena, &labels, "__scheme__", job->scheme);
    labels_set(arena, &labels, "__name__", profile->name);
    labels_set(arena, &labels, "__profile_path__",
               path_join(arena, job->path_prefix, profile->path));
    for (size_t i = 0; i < job->parameters.count; i++) {
        const struct parameter *parameter = &job->parameters.items[i];
        if (parameter->values.count)
            labels_set(arena, &labels, arena_printf(arena, PARAMETER_PREFIX "%s", parameter->name),
                       parameter->values.items[0]);
    }
    labels_merge(arena, &labels, discovered);
    return labels;
}

/* A label replaces the first value of a configured parameter. */
static void add_parameters(struct arena *arena, const struct job *job, label_list labels,
                           struct url *url)
{
    for (size_t i = 0; i < job->parameters.count; i++) {
        const struct parameter *parameter = &job->parameters.items[i];
        const char *key = arena_printf(arena, PARAMETER_PREFIX "%s", parameter->name);
        const char *first = labels_get(&labels, key);
        for (size_t j = 0; j < parameter->values.count; j++)
            url_add_parameter(arena, url, parameter->name,
                              !j && *first ? first : parameter->values.items[j]);
        if (parameter->values.count)
            labels_set(arena, &labels, key, "");
    }
    labels_sort(&labels);
    for (size_t i = 0; i < labels.count; i++)
        if (text_starts_with(labels.items[i].key, PARAMETER_PREFIX))
            url_add_parameter(arena, url, labels.items[i].key + strlen(PARAMETER_PREFIX),
                              labels.items[i].text);
}

static struct error *build_url(struct arena *arena, const struct job *job, const label_list *labels,
                               struct url *out)
{
    const char *address = labels_get(labels, "__address__");
    const char *path = labels_get(labels, "__profile_path__");
    if (strchr(address, '/'))
        return error_new(ERROR_USAGE, "the address '%s' is not HOST:PORT",
                         url_redact(arena, address));
    const char *text = arena_printf(arena, "%s://%s%s%s", labels_get(labels, "__scheme__"), address,
                                    *path == '/' ? "" : "/", path);
    TRY(url_parse_named(arena, text, out));
    label_list copy = {0};
    labels_merge(arena, &copy, labels);
    add_parameters(arena, job, copy, out);
    return NULL;
}

static bool is_chosen(const struct collector_options *options, const struct profile_config *profile)
{
    const char *kind = endpoint_known_kind(profile->name);
    for (size_t i = 0; i < options->profiles.count; i++) {
        const char *chosen = options->profiles.items[i];
        if (text_equal(chosen, profile->name) || text_equal(chosen, kind))
            return true;
    }
    return !options->profiles.count;
}

static struct error *add_profile(struct target_builder *builder,
                                 const struct profile_config *profile, const label_list *discovered)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct job *job = builder->job;
    label_list labels = initial_labels(&scratch, job, profile, discovered);
    bool is_kept;
    TRY(relabel(&scratch, &job->rules, &labels, &is_kept));
    if (!is_kept)
        return NULL;
    struct url url;
    TRY(build_url(&scratch, job, &labels, &url));
    if (profile->is_delta && !url_find_parameter(&scratch, &url, "seconds")) {
        int64_t interval_ns = builder->options->interval_ns;
        int64_t seconds = profile->seconds
                              ? profile->seconds
                              : (interval_ns ? interval_ns : job->interval_ns) / SECOND_NS;
        url_add_parameter(&scratch, &url, "seconds",
                          arena_printf(&scratch, "%ld", (long)MAX(seconds, 1)));
    }
    return target_builder_add(builder, &labels, url, profile);
}

void target_builder_add_discovered(struct target_builder *builder, const label_list *labels,
                                   struct error **first_error)
{
    for (size_t i = 0; i < builder->job->profiles.count; i++) {
        const struct profile_config *profile = &builder->job->profiles.items[i];
        if (!profile->is_enabled || !is_chosen(builder->options, profile))
            continue;
        struct error *error = add_profile(builder, profile, labels);
        if (*first_error)
            error_free(error);
        else
            *first_error = error;
    }
}
