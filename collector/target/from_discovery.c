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

/* The component whose name the relabeled target would have; else one with a NULL application. */
static struct component component_of(const label_list *labels)
{
    const char *application = labels_get(labels, APPLICATION_LABEL);
    if (!*application || !text_equal(application, labels_get(labels, "service")))
        return (struct component){0};
    return (struct component){application, labels_get(labels, COMPONENT_LABEL)};
}

static void apply_component(struct arena *arena, const struct target_builder *builder,
                            label_list *labels)
{
    struct component component = component_of(labels);
    const char *service = component.application && builder->components
                              ? component_names_find(builder->components, arena, component)
                              : NULL;
    if (service)
        labels_set(arena, labels, "service", service);
    else
        labels_set(arena, labels, APPLICATION_LABEL, "");
}

/* That of the first profile which relabeling keeps. */
static struct component component_of_address(struct arena *arena,
                                             const struct target_builder *builder,
                                             const label_list *discovered)
{
    const struct job *job = builder->job;
    for (size_t i = 0; i < job->profiles.count; i++) {
        const struct profile_config *profile = &job->profiles.items[i];
        if (!profile->is_enabled || !is_chosen(builder->options, profile))
            continue;
        label_list labels = initial_labels(arena, job, profile, discovered);
        bool is_kept = false;
        SCOPED(error_release) struct error *error = relabel(arena, &job->rules, &labels, &is_kept);
        if (!error && is_kept)
            return component_of(&labels);
    }
    return (struct component){0};
}

void target_builder_name_components(struct target_builder *builder, const address_list *addresses)
{
    struct arena *arena = &builder->arena;
    component_list found = {0};
    struct interner seen = {0};
    for (size_t i = 0; builder->components && i < addresses->count; i++) {
        SCOPED(arena_release) struct arena scratch = {0};
        if (!*labels_get(&addresses->items[i],
                         "__meta_kubernetes_pod_label_app_kubernetes_io_name"))
            continue;
        struct component own = component_of_address(&scratch, builder, &addresses->items[i]);
        if (own.application && !component_names_find(builder->components, &scratch, own) &&
            interner_add_text(arena, &seen,
                              arena_printf(&scratch, "%s\n%s", own.application, own.name)) ==
                found.count)
            VECTOR_PUSH(arena, &found,
                        (struct component){arena_text(arena, own.application),
                                           arena_text(arena, own.name)});
    }
    if (found.count)
        component_names_choose(builder->components, &found);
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
    apply_component(&scratch, builder, &labels);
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

static void add_profiles(struct target_builder *builder, const label_list *labels,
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

/* Relabeling drops a pod that has failed, and the collector may not have been running before. */
static void add_if_failed(struct target_builder *builder, const label_list *labels)
{
    SCOPED(arena_release) struct arena scratch = {0};
    label_list running = {0};
    if (!container_before_failure(&scratch, labels, &running))
        return;
    if (!builder->failed) {
        builder->failed = ARENA_NEW(&builder->arena, struct target_builder);
        *builder->failed =
            (struct target_builder){builder->options, builder->job, builder->components};
    }
    SCOPED(error_release) struct error *never_polled = NULL;
    add_profiles(builder->failed, &running, &never_polled);
}

void target_builder_add_discovered(struct target_builder *builder, const label_list *labels,
                                   struct error **first_error)
{
    container_add_terminations(&builder->arena, labels, &builder->terminations);
    add_if_failed(builder, labels);
    if (!container_has_lost_ip(labels))
        add_profiles(builder, labels, first_error);
}
