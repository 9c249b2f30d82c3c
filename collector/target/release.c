#include "collector/target/release.h"

#include "base/json.h"
#include "base/prometheus_text.h"
#include "base/text.h"

#include <strings.h>

enum { LONGEST_NAME = 200, DIGEST_DIGITS = 12 };

static bool is_name(const char *text)
{
    return !text_is_empty(text) && strlen(text) <= LONGEST_NAME && !strchr(text, '\n');
}

static bool is_telling(const char *name)
{
    static const char *const stand_ins[] = {
        "(devel)", "devel",  "dev",    "development", "unknown", "none",     "latest",
        "main",    "master", "stable", "0.0.0",       "v0.0.0",  "undefined"};
    if (!is_name(name))
        return false;
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
        if (strcasecmp(name, stand_ins[i]) == 0)
            return false;
    return true;
}

static const char *field_text(struct arena *arena, const json_t *document, const char *path)
{
    const json_t *value = json_object_get(document, path);
    if (!value) {
        text_vector keys = text_split(arena, path, '.');
        value = document;
        for (size_t i = 0; i < keys.count; i++)
            value = json_object_get(value, keys.items[i]);
    }
    if (json_is_integer(value))
        return arena_printf(arena, "%lld", json_integer_value(value));
    if (json_is_real(value))
        return arena_printf(arena, "%.15g", json_real_value(value));
    return json_is_string(value) ? text_trim(arena, json_string_value(value)) : NULL;
}

struct error *release_from_reply(struct arena *arena, struct bytes reply, const char *field,
                                 const char **out)
{
    static const char *const usual[] = {"version", "Version", "data.version", "gitVersion"};
    struct bytes decoded = text_decode(arena, reply);
    const char *text = text_trim(arena, (const char *)decoded.data);
    if (!field && *text != '{') {
        if (!is_name(text) || *text == '<')
            return error_new(ERROR_BAD_INPUT, "the reply is neither JSON nor one short line");
        *out = text;
        return NULL;
    }
    SCOPED(json_release) json_t *document = NULL;
    SCOPED(error_release) struct error *malformed = json_parse(decoded, &document);
    if (malformed)
        return error_new(ERROR_BAD_INPUT, "the reply is not JSON");
    for (size_t i = 0; i < (field ? 1 : COUNT_OF(usual)); i++) {
        const char *name = field_text(arena, document, field ? field : usual[i]);
        if (is_name(name)) {
            *out = name;
            return NULL;
        }
    }
    return error_new(ERROR_BAD_INPUT, "the reply has no name in the field '%s'",
                     field ? field : usual[0]);
}

const char *release_from_metric(struct arena *arena, const char *page, const char *metric,
                                const char *label)
{
    struct prometheus_sample sample;
    while (prometheus_next_sample(&page, &sample)) {
        const char *name = prometheus_sample_name_is(&sample, metric)
                               ? prometheus_sample_label(arena, &sample, label)
                               : NULL;
        if (is_name(name))
            return name;
    }
    return NULL;
}

static bool is_build_info(const struct prometheus_sample *sample)
{
    static const char suffix[] = "build_info";
    size_t length = strlen(suffix);
    return sample->name_length >= length &&
           memcmp(sample->name + sample->name_length - length, suffix, length) == 0;
}

const char *release_from_build_info(struct arena *arena, const char *page)
{
    const char *module_version = NULL;
    struct prometheus_sample sample;
    while (prometheus_next_sample(&page, &sample)) {
        if (!is_build_info(&sample))
            continue;
        const char *name = prometheus_sample_label(arena, &sample, "version");
        if (!is_telling(name))
            name = prometheus_sample_label(arena, &sample, "revision");
        if (!is_telling(name))
            continue;
        if (!prometheus_sample_name_is(&sample, "go_build_info"))
            return name;
        module_version = name;
    }
    return module_version;
}

static const char *version_label(const label_list *labels)
{
    static const char *const keys[] = {"__meta_kubernetes_pod_label_app_kubernetes_io_version",
                                       "__meta_kubernetes_pod_label_version"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (is_telling(labels_get(labels, keys[i])))
            return labels_get(labels, keys[i]);
    return NULL;
}

static const char *without_v(const char *version)
{
    return version + (*version == 'v');
}

static bool is_from_helm(const label_list *labels)
{
    return *labels_get(labels, "__meta_kubernetes_pod_label_helm_sh_chart") ||
           text_equal(
               labels_get(labels, "__meta_kubernetes_pod_label_app_kubernetes_io_managed_by"),
               "Helm");
}

/* The image comes first, because charts and meshes keep one version label through many deploys. */
const char *release_from_pod(struct arena *arena, const label_list *labels)
{
    /* [HOST[:PORT]/]NAME[:TAG][@sha256:DIGEST] */
    const char *image = text_base_name(labels_get(labels, "__meta_kubernetes_pod_container_image"));
    const char *at = strchrnul(image, '@'), *colon = memchr(image, ':', (size_t)(at - image));
    const char *tag = colon ? arena_text_part(arena, colon + 1, (size_t)(at - colon - 1)) : NULL;
    const char *label = version_label(labels), *digest = strchr(at, ':');
    if (is_telling(tag))
        return label && text_equal(without_v(label), without_v(tag)) ? label : tag;
    if (digest && digest[1])
        return arena_printf(arena, "%.*s", DIGEST_DIGITS, digest + 1);
    /* Under a tag such as `latest`, only the binary tells a chart's deploys apart. */
    return *image && is_from_helm(labels) ? NULL : label;
}
