#include "store/clickhouse/address.h"

#include "base/flags.h"
#include "base/text.h"
#include "base/units.h"
#include "base/url.h"

#define DEFAULT_NAME "pprof_diff"
#define FIELD(name) offsetof(struct clickhouse_address, name)

static const struct flag parameters[] = {
    {"cluster", "NAME", NULL, flag_parse_text, FIELD(cluster)},
    {"user", "NAME", NULL, flag_parse_text, FIELD(access.username.text)},
    {"password", "TEXT", NULL, flag_parse_text, FIELD(access.password.text)},
    {"password_file", "FILE", NULL, flag_parse_text, FIELD(access.password.path)},
    {"ca_file", "FILE", NULL, flag_parse_text, FIELD(access.tls.authority.path)},
    {"cert_file", "FILE", NULL, flag_parse_text, FIELD(access.tls.certificate.path)},
    {"key_file", "FILE", NULL, flag_parse_text, FIELD(access.tls.key.path)},
    {"compress", NULL, NULL, flag_parse_bool, FIELD(compresses)},
    {"timeout", "DURATION", NULL, flag_parse_duration, FIELD(timeout_ns)},
    {0},
};

/* A piece that is no parameter may be part of a password, so no error repeats it. */
static struct error *parameter_apply(struct arena *arena, const char *piece,
                                     struct clickhouse_address *out)
{
    text_vector names = {0};
    for (const struct flag *flag = parameters; flag->name; flag++) {
        const char *prefix = arena_printf(arena, "%s=", flag->name);
        VECTOR_PUSH(arena, &names, flag->name);
        if (!text_starts_with(piece, prefix))
            continue;
        const char *value = url_decode(arena, piece + strlen(prefix));
        SCOPED(error_release)
        struct error *error = flag->parse(arena, flag, value, (char *)out + flag->offset);
        return error ? error_new(ERROR_USAGE, "the value of %s is not valid", flag->name) : NULL;
    }
    return error_new(ERROR_USAGE, "unknown parameter; there are %s",
                     text_join(arena, names.items, names.count, ", "));
}

static bool is_plain_name(const char *name)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    return *name && !name[strspn(name, letters)];
}

static struct error *address_read(struct arena *arena, const char *text,
                                  struct clickhouse_address *out)
{
    struct url url;
    TRY(url_parse(arena, text, &url));
    bool is_secure = text_equal(url.scheme, "clickhouses");
    if (!is_secure && !text_equal(url.scheme, "clickhouse"))
        return error_new(ERROR_USAGE, "it must begin with clickhouse://, or for TLS with "
                                      "clickhouses://");
    text_vector path = text_split(arena, url.path, '/');
    *out = (struct clickhouse_address){
        .database = path.count ? path.items[0] : DEFAULT_NAME,
        .access = {.username.text = url.username, .password.text = url.password},
        .compresses = !url_is_loopback(&url),
        .timeout_ns = 2 * MINUTE_NS,
    };
    text_vector pieces = text_split(arena, url.query, '&');
    for (size_t i = 0; i < pieces.count; i++)
        TRY(parameter_apply(arena, pieces.items[i], out));
    out->is_cluster_named = out->cluster != NULL;
    out->cluster = out->cluster ? out->cluster : DEFAULT_NAME;
    if (path.count > 1 || !is_plain_name(out->database) || !is_plain_name(out->cluster))
        return error_new(ERROR_USAGE, "the names of the database and the cluster may hold only "
                                      "letters, digits and _ (in a password, write / as %%2F)");
    if (out->timeout_ns <= 0)
        return error_new(ERROR_USAGE, "the timeout must be more than 0");
    if (out->access.password.path)
        out->access.password.text = NULL;
    if (http_secret_is_given(out->access.password) && text_is_empty(out->access.username.text))
        out->access.username.text = "default";
    const char *port = *url.port ? url.port : is_secure ? "8443" : "8123";
    out->name = arena_printf(arena, "%s://%s:%s/%s", url.scheme, url.host, port, out->database);
    out->endpoint = arena_printf(arena, "http%s://%s:%s", is_secure ? "s" : "", url.host, port);
    return http_client_check(&out->access);
}

struct error *address_parse(struct arena *arena, const char *text, struct clickhouse_address *out)
{
    TRY_WRAP(address_read(arena, text, out), "the URL of the cluster");
    return NULL;
}
