#include "collector/target/fetch.h"

#include "base/units.h"
#include "collector/target/endpoint.h"
#include "profile/options.h"

static const int64_t timeout_ns = 30 * SECOND_NS;

static struct error *fetch(struct arena *arena, const char *text,
                           const struct parse_options *options, struct profile **out)
{
    static const struct http_client client = {.uses_environment_proxy = true,
                                              .follows_redirects = true};
    struct url url;
    TRY(url_parse_http(arena, text, &url));
    if (endpoint_is_open(url.path))
        url.path = arena_printf(arena, "%s" PPROF_DIRECTORY "heap", endpoint_root(arena, url.path));
    struct endpoint endpoint = endpoint_new(arena, &url, NULL);
    struct http_request request = {.url = endpoint.url,
                                   .client = &client,
                                   .timeout_ns = endpoint.duration_ns + timeout_ns,
                                   .max_reply_bytes =
                                       (size_t)parse_options_resolve(options).max_file_bytes};
    SCOPED(http_reply_release) struct http_reply reply = {0};
    TRY(http_send(&request, &reply));
    TRY(endpoint_check_reply(&reply));
    TRY(profile_parse(arena, buffer_bytes(&reply.body), options, out));
    TRY(endpoint_check_kind(&endpoint, *out));
    if (endpoint.imposes_kind)
        (*out)->sample_types.kind = endpoint.kind;
    return NULL;
}

struct error *fetch_profile(struct arena *arena, const char *url,
                            const struct parse_options *options, struct profile **out)
{
    TRY_WRAP(fetch(arena, url, options, out), "%s", url_redact(arena, url));
    return NULL;
}
