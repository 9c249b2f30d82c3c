/* Targets from DNS records, through the C library's resolver and so by /etc/resolv.conf. */
#include "base/text.h"
#include "base/units.h"
#include "base/url.h"
#include "collector/discovery/provider.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <resolv.h>

enum { RETRY_SECONDS = 2, RETRY_COUNT = 2 };
enum { SRV_PORT_OFFSET = 4, SRV_FIXED_BYTES = 6, MX_FIXED_BYTES = 2 };

static const int64_t default_refresh_ns = 30 * SECOND_NS;

static const char *const type_names[] = {"SRV", "A", "AAAA", "MX", "NS", NULL};
static const ns_type types[] = {ns_t_srv, ns_t_a, ns_t_aaaa, ns_t_mx, ns_t_ns};

struct dns_settings {
    text_vector names;
    ns_type type;
    const char *port;
    struct sockaddr_in server; /* zero for the system's */
    int64_t refresh_ns;
};

static provider_parts list_names(struct arena *arena, const struct provider *provider)
{
    const struct dns_settings *settings = provider->settings;
    return provider_parts_named(arena, settings->names.items, settings->names.count);
}

/* The name that follows `skipped_bytes` of a record's data, or NULL. */
static const char *read_host(struct arena *arena, const ns_msg *message, struct bytes data,
                             size_t skipped_bytes)
{
    char host[NS_MAXDNAME];
    if (data.size <= skipped_bytes || dn_expand(ns_msg_base(*message), ns_msg_end(*message),
                                                data.data + skipped_bytes, host, sizeof host) < 0)
        return NULL;
    return arena_text(arena, host);
}

static const char *read_ip(struct arena *arena, ns_type type, struct bytes data)
{
    char text[INET6_ADDRSTRLEN];
    if (data.size != (type == ns_t_a ? NS_INADDRSZ : NS_IN6ADDRSZ))
        return NULL;
    inet_ntop(type == ns_t_a ? AF_INET : AF_INET6, data.data, text, sizeof text);
    return arena_printf(arena, type == ns_t_a ? "%s" : "[%s]", text);
}

/* False if the record is malformed. */
static bool add_record(struct arena *arena, const struct dns_settings *settings, const char *name,
                       const ns_msg *message, struct bytes data, address_list *out)
{
    label_list labels = {0};
    const char *host, *port = settings->port, *key = NULL;
    if (settings->type == ns_t_srv) {
        key = "__meta_dns_srv_record_target";
        host = read_host(arena, message, data, SRV_FIXED_BYTES);
        port = host ? arena_printf(arena, "%u", ns_get16(data.data + SRV_PORT_OFFSET)) : NULL;
        labels_set(arena, &labels, "__meta_dns_srv_record_port", port);
    } else if (settings->type == ns_t_mx || settings->type == ns_t_ns) {
        bool is_mail = settings->type == ns_t_mx;
        key = is_mail ? "__meta_dns_mx_record_target" : "__meta_dns_ns_record_target";
        host = read_host(arena, message, data, is_mail ? MX_FIXED_BYTES : 0);
    } else {
        host = read_ip(arena, settings->type, data);
    }
    if (text_is_empty(host)) /* the root, which says that there is no such service */
        return host != NULL;
    if (key)
        labels_set(arena, &labels, key, arena_printf(arena, "%s.", host));
    labels_set(arena, &labels, "__meta_dns_name", name);
    labels_set(arena, &labels, "__address__", arena_printf(arena, "%s:%s", host, port));
    VECTOR_PUSH(arena, out, labels);
    return true;
}

static bool add_answers(struct arena *arena, const struct dns_settings *settings, const char *name,
                        struct bytes reply, address_list *out)
{
    ns_msg message;
    if (ns_initparse(reply.data, (int)reply.size, &message) != 0)
        return false;
    for (int i = 0; i < ns_msg_count(message, ns_s_an); i++) {
        ns_rr record;
        if (ns_parserr(&message, ns_s_an, i, &record) != 0)
            return false;
        struct bytes data = {ns_rr_rdata(record), ns_rr_rdlen(record)};
        if (ns_rr_type(record) == settings->type &&
            !add_record(arena, settings, name, &message, data, out))
            return false;
    }
    return true;
}

/* Servers rotate their answers, which must not look like a change. */
static int compare_addresses(const void *a, const void *b)
{
    return strcmp(labels_get(a, "__address__"), labels_get(b, "__address__"));
}

/* `message` has room for NS_MAXMSG bytes. A negative size comes with a fault, as in h_errno. */
static struct error *resolve(const struct dns_settings *settings, const char *name,
                             uint8_t *message, int *out_size, int *out_fault)
{
#ifdef __GLIBC__
    struct __res_state resolver = {0};
    if (res_ninit(&resolver) != 0)
        return error_from_errno("cannot set up the resolver");
    resolver.retrans = RETRY_SECONDS;
    resolver.retry = RETRY_COUNT;
    bool has_server = settings->server.sin_family != 0;
    if (has_server) {
        resolver.nsaddr_list[0] = settings->server;
        resolver.nscount = 1;
    }
    *out_size = (has_server ? res_nquery : res_nsearch)(&resolver, name, ns_c_in,
                                                        (int)settings->type, message, NS_MAXMSG);
    *out_fault = resolver.res_h_errno;
    res_nclose(&resolver);
#else
    if (settings->server.sin_family)
        return error_new(ERROR_UNSUPPORTED, "choosing a nameserver needs a build with glibc");
    *out_size = res_search(name, ns_c_in, (int)settings->type, message, NS_MAXMSG);
    *out_fault = h_errno;
#endif
    return NULL;
}

static struct error *read_name(struct arena *arena, const struct provider *provider,
                               const char *name, const atomic_bool *is_cancelled, address_list *out)
{
    (void)is_cancelled;
    SCOPED(arena_release) struct arena scratch = {0};
    const struct dns_settings *settings = provider->settings;
    uint8_t *message = ARENA_ARRAY(&scratch, uint8_t, NS_MAXMSG);
    int size = 0, fault = 0;
    TRY(resolve(settings, name, message, &size, &fault));
    if (size < 0 && (fault == HOST_NOT_FOUND || fault == NO_DATA))
        return NULL;
    if (size < 0)
        return error_new(ERROR_IO, "no name server gave an answer");
    if (!add_answers(arena, settings, arena_text(arena, name),
                     (struct bytes){message, (size_t)MIN(size, NS_MAXMSG)}, out))
        return error_new(ERROR_BAD_INPUT, "the name server's answer is malformed");
    VECTOR_SORT(out, compare_addresses);
    return NULL;
}

static struct error *read_type(const struct config_context *context, const struct node *node,
                               void *field)
{
    (void)context;
    int position;
    TRY(node_choose(node, type_names, &position));
    *(ns_type *)field = types[position];
    return NULL;
}

static struct error *read_server(const struct config_context *context, const struct node *node,
                                 void *field)
{
    struct sockaddr_in *server = field;
    struct url url;
    TRY(node_blame(node, url_parse(context->arena, node->text, &url)));
    if (inet_pton(AF_INET, url.host, &server->sin_addr) != 1)
        return node_error(node, "a nameserver is an IPv4 address, with or without a port");
    server->sin_family = AF_INET;
    server->sin_port = htons(*url.port ? (uint16_t)strtol(url.port, NULL, 10) : NS_DEFAULTPORT);
    return NULL;
}

struct error *provider_read_dns(const struct config_context *context, const struct node *node,
                                void *field)
{
    static const struct provider_type type = {"dns", false, list_names, read_name};
    static const struct field table[] = {
        {"names", field_read_texts, offsetof(struct dns_settings, names)},
        {"type", read_type, offsetof(struct dns_settings, type)},
        {"port", field_read_port, offsetof(struct dns_settings, port)},
        {"nameserver", read_server, offsetof(struct dns_settings, server)},
        {"refresh_interval", field_read_period, offsetof(struct dns_settings, refresh_ns)},
        {0},
    };
    struct dns_settings *settings = ARENA_NEW(context->arena, struct dns_settings);
    settings->type = ns_t_srv;
    settings->refresh_ns = default_refresh_ns;
    TRY(fields_read(context, node, table, settings));
    if (!settings->names.count)
        return node_error(node, "dns_sd_configs needs names");
    if (settings->type != ns_t_srv && !settings->port)
        return node_error(node, "records other than SRV need a port");
    VECTOR_PUSH(context->arena, (provider_list *)field,
                (struct provider){&type, settings, settings->refresh_ns});
    return NULL;
}
