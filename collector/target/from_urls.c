/* Targets from the operands of the command line. */
#include "base/text.h"
#include "base/units.h"
#include "collector/target/target.h"

static const int64_t default_interval_ns = MINUTE_NS;
static const int64_t default_timeout_ns = 10 * SECOND_NS;
static const int64_t default_cpu_ns = 10 * SECOND_NS;

struct operand {
    const char *service; /* or "" */
    struct url url;
};
typedef VECTOR(struct operand) operand_list;

struct job job_from_options(const struct collector_options *options)
{
    const struct url_options *given = &options->url;
    struct job job = {.name = "",
                      .interval_ns =
                          options->interval_ns ? options->interval_ns : default_interval_ns,
                      .timeout_ns = default_timeout_ns,
                      .client = given->client,
                      .reads_gauges = !text_equal(given->gauges_path, "off"),
                      .gauges = {.path = given->gauges_path},
                      .release = {.page = {.path = given->release_path},
                                  .field = given->release_field,
                                  .metric = given->release_metric}};
    job.client.follows_redirects = true;
    job.client.uses_environment_proxy = true;
    return job;
}

/* A CPU profile that is left to itself takes 30 s, whatever the interval. */
static void add_operand(struct arena *arena, const struct target_builder *builder,
                        struct operand operand, operand_list *out)
{
    int64_t duration_ns = builder->options->url.cpu_duration_ns;
    if (!duration_ns)
        duration_ns = MIN(default_cpu_ns, builder->job->interval_ns - SECOND_NS);
    if (text_equal(endpoint_known_kind(operand.url.path), "cpu") &&
        !url_find_parameter(arena, &operand.url, "seconds"))
        url_add_parameter(arena, &operand.url, "seconds",
                          arena_printf(arena, "%ld", (long)MAX(duration_ns / SECOND_NS, 1)));
    VECTOR_PUSH(arena, out, operand);
}

static struct error *expand_operand(struct arena *arena, const struct target_builder *builder,
                                    const char *text, operand_list *out)
{
    struct operand operand = {.service = ""};
    size_t length = strcspn(text, ":?@=");
    if (text[length] == '=') {
        operand.service = arena_text_part(arena, text, length);
        text += length + 1;
    }
    TRY(url_parse_named(arena, text, &operand.url));
    const char *path = operand.url.path;
    const text_vector *names = &builder->options->profiles;
    bool is_open = endpoint_is_open(path);
    if (!is_open && !names->count) {
        add_operand(arena, builder, operand, out);
        return NULL;
    }
    const char *directory =
        is_open ? arena_printf(arena, "%s" PPROF_DIRECTORY, endpoint_root(arena, path))
                : arena_text_part(arena, path, (size_t)(text_base_name(path) - path));
    for (size_t i = 0; i < MAX(names->count, 1); i++) {
        const char *name = names->count ? names->items[i] : "heap";
        operand.url.path =
            arena_printf(arena, "%s%s", directory, text_equal(name, "cpu") ? "profile" : name);
        add_operand(arena, builder, operand, out);
    }
    return NULL;
}

static const char *address_key(struct arena *arena, const struct operand *operand)
{
    return arena_printf(arena, "%s=%s:%s", operand->service, operand->url.host,
                        url_port(&operand->url));
}

/* The addresses that serve several instances of one service under different prefixes. */
static struct interner find_shared(struct arena *arena, const operand_list *operands)
{
    struct interner addresses = {0}, shared = {0};
    text_vector roots = {0};
    for (size_t i = 0; i < operands->count; i++) {
        const char *key = address_key(arena, &operands->items[i]);
        const char *root = endpoint_root(arena, operands->items[i].url.path);
        uint32_t index = interner_add_text(arena, &addresses, key);
        if (index == roots.count)
            VECTOR_PUSH(arena, &roots, root);
        else if (!text_equal(roots.items[index], root))
            interner_add_text(arena, &shared, key);
    }
    return shared;
}

struct error *target_builder_add_urls(struct target_builder *builder)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const text_vector *texts = &builder->options->urls;
    operand_list operands = {0};
    for (size_t i = 0; i < texts->count; i++)
        TRY(expand_operand(&scratch, builder, texts->items[i], &operands));
    struct interner shared = find_shared(&scratch, &operands);
    for (size_t i = 0; i < operands.count; i++) {
        const struct operand *operand = &operands.items[i];
        const struct url *url = &operand->url;
        label_list labels = {0};
        labels_set(&scratch, &labels, "service", operand->service);
        if (interner_find_text(&shared, address_key(&scratch, operand)) != NO_INDEX)
            labels_set(&scratch, &labels, "instance",
                       arena_printf(&scratch, "%s:%s%s", url->host, url_port(url),
                                    endpoint_root(&scratch, url->path)));
        TRY(target_builder_add(builder, &labels, *url, NULL));
    }
    return NULL;
}
