#include "server/push/push.h"

#include "base/hash.h"
#include "base/text.h"
#include "profile/sample_types.h"

#include <inttypes.h>

const char *push_label(const http_fields *labels, const char *name)
{
    for (size_t i = labels->count; i-- > 0;)
        if (text_equal(labels->items[i].name, name))
            return *labels->items[i].value ? labels->items[i].value : NULL;
    return NULL;
}

/* The first that is present of `names`, which ends with NULL. */
static const char *first_label(const http_fields *labels, const char *const *names)
{
    const char *value = NULL;
    while (*names && !value)
        value = push_label(labels, *names++);
    return value;
}

static struct error *labels_check(const http_fields *labels, const char *service)
{
    if (labels->count > MAX_PUSH_LABEL_COUNT)
        return error_new(ERROR_TOO_LARGE, "%zu labels are past the limit of %d", labels->count,
                         MAX_PUSH_LABEL_COUNT);
    if (text_is_empty(service))
        return error_new(ERROR_USAGE, "the push names no service; give it the label service_name");
    size_t longest = strlen(service);
    for (size_t i = 0; i < labels->count; i++) {
        size_t name_bytes = strlen(labels->items[i].name);
        size_t value_bytes = strlen(labels->items[i].value);
        if (!name_bytes)
            return error_new(ERROR_USAGE, "a label has no name");
        longest = MAX(longest, MAX(name_bytes, value_bytes));
    }
    if (longest > MAX_PUSH_LABEL_BYTES)
        return error_new(ERROR_TOO_LARGE, "a name or label of %zu bytes is past the limit of %d",
                         longest, MAX_PUSH_LABEL_BYTES);
    return NULL;
}

static int label_compare(const void *a, const void *b)
{
    return strcmp(((const struct label *)a)->key, ((const struct label *)b)->key);
}

/* Labels that start with two underscores describe one upload, and otel.scope.* names the library
 * that made it, which differs by kind. Kept, they would make a process's heap and CPU profiles, and
 * its next run, look like different instances. */
static bool describes_upload(const char *name)
{
    return text_starts_with(name, "__") || text_starts_with(name, "otel.scope.") ||
           text_starts_with(name, "otel_scope_");
}

static struct label_set lasting_labels(struct arena *arena, const http_fields *labels)
{
    VECTOR(struct label) kept = {0};
    for (size_t i = 0; i < labels->count; i++) {
        const struct http_field *label = &labels->items[i];
        http_fields later = {labels->items + i + 1, labels->count - i - 1};
        bool is_replaced = false;
        for (size_t j = 0; j < later.count; j++)
            is_replaced |= text_equal(later.items[j].name, label->name);
        if (*label->value && !is_replaced && !describes_upload(label->name) &&
            !text_equal(label->name, "service_name"))
            VECTOR_PUSH(arena, &kept, (struct label){.key = label->name, .text = label->value});
    }
    VECTOR_SORT(&kept, label_compare);
    return (struct label_set){kept.items, kept.count};
}

uint64_t push_hash_labels(const struct origin *origin)
{
    uint64_t hash = hash_text(origin->service, 0);
    for (size_t i = 0; i < origin->labels.count; i++)
        hash =
            hash_text(origin->labels.items[i].text, hash_text(origin->labels.items[i].key, hash));
    return hash;
}

struct error *push_identify(struct arena *arena, const http_fields *labels, const char *application,
                            const char *sender, struct origin *out)
{
    static const char *const release_names[] = {"release", "version", "service_git_ref", NULL};
    static const char *const instance_names[] = {"instance", "pod", NULL};
    const char *service = push_label(labels, "service_name");
    service = service ? service : application;
    TRY(labels_check(labels, service));
    *out = (struct origin){
        .transport = TRANSPORT_PUSH,
        .service = service,
        .instance = first_label(labels, instance_names),
        .labels = lasting_labels(arena, labels),
        .release = first_label(labels, release_names),
        .release_source = RELEASE_FROM_LABEL,
        .session = push_label(labels, "__session_id__"),
    };
    if (!out->instance)
        out->instance =
            arena_printf(arena, "push-%012" PRIx64, hash_text(sender, push_hash_labels(out)) >> 16);
    return NULL;
}

/* "./a.js:load:12" becomes "./a.js:load", and "./a.js:(anonymous:L#3:C#9):3" "./a.js:(anonymous)",
 * or any edit above a function would rename it. Its frames keep the line. */
static const char *name_without_line(struct arena *arena, const char *name)
{
    const char *anonymous = strstr(name, "(anonymous:L#");
    const char *colon = strrchr(name, ':');
    if (anonymous)
        return arena_printf(arena, "%.*s(anonymous)", (int)(anonymous - name), name);
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
        return name;
    return arena_text_part(arena, name, (size_t)(colon - name));
}

static void metrics_respell(struct arena *arena, struct profile *profile)
{
    struct sample_types *sample_types = &profile->sample_types;
    for (size_t i = 0; i < sample_types->metric_count; i++) {
        char *name = arena_text(arena, sample_types->metrics[i].name);
        for (char *hyphen = name; (hyphen = strchr(hyphen, '-'));)
            *hyphen = '_';
        sample_types->metrics[i].name = name;
    }
    sample_types_guess(sample_types, profile->duration_ns);
}

/* Folded text is read as bare samples. A body in another format says itself what it counts. */
static void folded_amend(const struct push *push, struct sample_types *sample_types)
{
    if (!push->metric.name || sample_types->metric_count != 1 ||
        !text_equal(sample_types->period_type, "samples"))
        return;
    sample_types->metrics[0] = push->metric;
    sample_types->kind = push->kind;
    if (push->sample_period_ns) {
        sample_types->period_type = "cpu";
        sample_types->period_unit = "nanoseconds";
        sample_types->period = push->sample_period_ns;
    }
}

/* The profile's own duration is, if anything, the time that it took to write. */
static void deltas_amend(const struct push *push, struct profile *profile)
{
    struct sample_types *sample_types = &profile->sample_types;
    bool has_deltas = sample_types_take_counters_as_deltas(sample_types);
    bool is_timed = text_equal(sample_types->kind, "cpu") || text_equal(sample_types->kind, "wall");
    bool has_period = push->from_unix_ns && push->until_unix_ns > push->from_unix_ns;
    if (has_deltas && has_period && !(is_timed && profile->duration_ns > 0))
        profile->duration_ns = push->until_unix_ns - push->from_unix_ns;
}

void push_amend(struct arena *arena, const struct push *push, struct profile *profile)
{
    if (push->has_hyphens_in_metrics)
        metrics_respell(arena, profile);
    if (push->kind && !push->metric.name)
        profile->sample_types.kind = push->kind;
    folded_amend(push, &profile->sample_types);
    if (push->has_delta_counters)
        deltas_amend(push, profile);
    for (size_t i = 0; push->has_lines_in_names && i < profile->stack_table.functions.count; i++) {
        struct function *function = &profile->stack_table.functions.items[i];
        function->name = name_without_line(arena, function->name);
    }
}
