#include "store/clickhouse/client.h"

#include "base/clock.h"
#include "base/text.h"
#include "profile/gzip.h"

#include <inttypes.h>

#define MAX_REPLY_BYTES ((size_t)(4 * GIB))

enum { MAX_MESSAGE_BYTES = 300 };

static const char settings[] = "wait_end_of_query=1"           /* or an error may follow a 200 */
                               "&skip_unavailable_shards=0"    /* or sums are silently smaller */
                               "&insert_distributed_sync=1"    /* or rows wait in a queue */
                               "&read_overflow_mode=throw"     /* a user's limits must not */
                               "&result_overflow_mode=throw"   /* cut an answer short */
                               "&group_by_overflow_mode=throw" //
                               "&timeout_overflow_mode=throw"  //
                               "&max_query_size=1000000"
                               "&max_ast_elements=500000";

void sql_add_literal(struct buffer *out, const char *text)
{
    buffer_add_char(out, '\'');
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        unsigned lower = *next | 0x20U;
        if ((lower >= 'a' && lower <= 'z') || (*next >= '0' && *next <= '9'))
            buffer_add_char(out, (char)*next);
        else
            buffer_printf(out, "\\x%02X", *next);
    }
    buffer_add_char(out, '\'');
}

void sql_add_item(struct buffer *list, const char *separator, const char *format, ...)
{
    if (list->size)
        buffer_add_text(list, separator);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(list, format, arguments);
    va_end(arguments);
}

static bool parameter_add(const struct query_parameter *query_parameter, const char *name,
                          size_t length, struct buffer *out)
{
    while (query_parameter->name &&
           (strncmp(query_parameter->name, name, length) != 0 || query_parameter->name[length]))
        query_parameter++;
    if (!query_parameter->name)
        return false;
    if (query_parameter->type == PARAMETER_SQL)
        buffer_add_text(out, query_parameter->text);
    else if (query_parameter->type == PARAMETER_TEXT)
        sql_add_literal(out, query_parameter->text ? query_parameter->text : "");
    else if (query_parameter->type == PARAMETER_INTEGER)
        buffer_printf(out, "%" PRId64, query_parameter->integer);
    else
        buffer_printf(out, "%" PRIu64, query_parameter->number);
    return true;
}

struct error *sql_fill(const struct clickhouse_address *address, const char *statement,
                       const struct query_parameter *parameters, struct buffer *out)
{
    SCOPED(arena_release) struct arena arena = {0};
    const struct query_parameter *own = PARAMETERS(
        WITH_SQL("database", arena_printf(&arena, "`%s`", address->database)),
        WITH_TEXT("database_name", address->database), WITH_TEXT("cluster", address->cluster));
    for (const char *next = statement; *next;) {
        if (text_starts_with(next, "--")) {
            next += strcspn(next, "\n");
        } else if (*next == '{') {
            size_t length = strcspn(++next, "}");
            if (!next[length] || (!parameter_add(parameters, next, length, out) &&
                                  !parameter_add(own, next, length, out)))
                return error_new(ERROR_IO, "a statement lacks its %.*s", (int)length, next);
            next += length + 1;
        } else {
            buffer_add_char(out, *next++);
        }
    }
    return NULL;
}

/* The server's account of its attempts mostly holds "(HOST:PORT)" or "(HOST:PORT, ...)". */
static struct error *shard_error(const char *text)
{
    for (const char *peer = text; (peer = strchr(peer, '(')); peer++) {
        size_t length = strcspn(peer, "), \n");
        if ((peer[length] == ')' || peer[length] == ',') && length < MAX_MESSAGE_BYTES &&
            memchr(peer, ':', length))
            return error_new(ERROR_IO, "a shard does not answer %.*s)", (int)length, peer);
    }
    return error_new(ERROR_IO, "a shard does not answer");
}

bool error_is_denial(const struct error *error)
{
    return error && strstr(error->message, "Not enough privileges");
}

/* Only ClickHouse's own words are repeated: what another server says may echo the credentials. */
static struct error *reply_check(const struct http_reply *reply)
{
    const char *text = buffer_text(&reply->body);
    if (reply->status == 200 || !text_starts_with(text, "Code: "))
        return http_check_status(reply);
    const char *cause = strstr(text, "Exception: ");
    cause = cause ? cause + strlen("Exception: ") : text;
    size_t length = MIN(strcspn(cause, "\n"), MAX_MESSAGE_BYTES);
    const char *noise = memmem(cause, length, ", e.what()", strlen(", e.what()"));
    if (strstr(text, "connection tries failed") ||
        (strstr(text, "NetException") && strstr(text, "Insertion status")))
        return shard_error(text);
    return error_new(ERROR_IO, "%.*s", (int)(noise ? (size_t)(noise - cause) : length), cause);
}

static struct error *client_post(const struct client *client, struct bytes body,
                                 struct row_binary *out)
{
    const struct clickhouse_address *address = &client->address;
    int64_t timeout_ns = address->timeout_ns;
    if (client->deadline_monotonic_ns)
        timeout_ns = MIN(timeout_ns, client->deadline_monotonic_ns - clock_monotonic_ns());
    if (timeout_ns < MILLISECOND_NS)
        return error_new(ERROR_TIMEOUT, "the time limit has passed");
    SCOPED(buffer_release) struct buffer url = {0};
    buffer_printf(&url, "%s/?%s%s&max_execution_time=%" PRId64, address->endpoint, settings,
                  client->more_settings, timeout_ns / SECOND_NS + 1);
    SCOPED(buffer_release) struct buffer compressed = {0};
    if (address->compresses)
        gzip_deflate(body, &compressed);
    struct http_request request = {
        .url = buffer_text(&url),
        .client = &address->access,
        .header = address->compresses ? "Content-Encoding: gzip" : NULL,
        .body = address->compresses ? buffer_bytes(&compressed) : body,
        .timeout_ns = timeout_ns,
        .max_reply_bytes = MAX_REPLY_BYTES,
        .is_cancelled = client->is_cancelled,
    };
    SCOPED(http_reply_release) struct http_reply reply = {0};
    TRY(http_send(&request, &reply));
    TRY(reply_check(&reply));
    if (out) {
        row_binary_release(out);
        out->body = reply.body;
        reply.body = (struct buffer){0};
    }
    return NULL;
}

struct error *client_run(const struct client *client, const char *statement,
                         const struct query_parameter *parameters)
{
    SCOPED(buffer_release) struct buffer sql = {0};
    TRY(sql_fill(&client->address, statement, parameters, &sql));
    return client_post(client, buffer_bytes(&sql), NULL);
}

struct error *client_select(const struct client *client, const char *statement,
                            const struct query_parameter *parameters, struct row_binary *out)
{
    SCOPED(buffer_release) struct buffer sql = {0};
    TRY(sql_fill(&client->address, statement, parameters, &sql));
    buffer_add_text(&sql, " FORMAT RowBinary");
    return client_post(client, buffer_bytes(&sql), out);
}

struct error *client_insert(const struct client *client, const char *statement, struct buffer *rows)
{
    if (!rows->size)
        return NULL;
    SCOPED(buffer_release) struct buffer sql = {0};
    TRY(sql_fill(&client->address, statement, PARAMETERS(), &sql));
    buffer_add_text(&sql, " FORMAT RowBinary\n");
    buffer_add(&sql, rows->data, rows->size);
    buffer_truncate(rows, 0);
    return client_post(client, buffer_bytes(&sql), NULL);
}
