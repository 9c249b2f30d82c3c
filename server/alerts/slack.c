/* Slack's incoming webhooks. Alerts that wait together share a message, so that an outage of many
 * instances does not flood the channel. */
#include "base/text.h"
#include "base/units.h"
#include "base/url.h"
#include "server/alerts/post.h"

/* With the batch, these keep a message well under the 40,000 characters at which Slack cuts it. */
enum { BATCH_COUNT = 10, MOST_LINE_CHARACTERS = 500, MOST_LINES = 6 };

struct error *slack_read_url(struct arena *arena, const char *path, const char **out)
{
    struct url url;
    TRY(http_secret_read(arena, (struct http_secret){.path = path}, out));
    SCOPED(error_release) struct error *error = url_parse_http(arena, *out, &url);
    if (error && error->kind == ERROR_UNSUPPORTED)
        return error_new(error->kind, "%s", error->message);
    if (error || !strstr(*out, "://"))
        return error_new(ERROR_USAGE, "%s must hold the webhook's URL, and nothing else", path);
    return NULL;
}

/* As code, where Slack takes no * or _ for markup. Nothing escapes a backtick there. */
static void add_code(struct arena *arena, struct buffer *out, const char *text)
{
    const char *cursor = text_printable(arena, text);
    buffer_add_char(out, '`');
    for (size_t count = 0; *cursor && count < MOST_LINE_CHARACTERS; count++) {
        const char *start = cursor;
        int32_t character = text_next_character(&cursor);
        const char *escaped = character == '&'   ? "&amp;"
                              : character == '<' ? "&lt;"
                              : character == '>' ? "&gt;"
                              : character == '`' ? "'"
                                                 : NULL;
        buffer_add(out, escaped ?: start, escaped ? strlen(escaped) : (size_t)(cursor - start));
    }
    buffer_add_text(out, *cursor ? "...`" : "`");
}

static const char *headline_of(const json_t *document)
{
    const char *name = json_get_text(document, "alert");
    return !alert_document_is_firing(document) ? ":white_check_mark: *Resolved*"
           : text_equal(name, ALERT_DARK)      ? ":warning: *A target is down*"
           : text_equal(name, ALERT_DEATH)     ? ":red_circle: *A process died*"
                                               : ":red_circle: *A release is worse*";
}

static void add_alert(struct arena *arena, struct buffer *out, const json_t *document)
{
    bool is_list = text_equal(json_get_text(document, "alert"), ALERT_RELEASE);
    const char *summary = json_get_text(document, "summary") ?: "";
    text_vector lines = is_list ? text_split(arena, summary, '\n') : (text_vector){&summary, 1};
    buffer_printf(out, "%s%s", out->size ? "\n\n" : "", headline_of(document));
    for (size_t i = 0; i < MIN(lines.count, MOST_LINES); i++) {
        buffer_add_char(out, '\n');
        add_code(arena, out, lines.items[i]);
    }
    if (lines.count > MOST_LINES)
        buffer_printf(out, "\nand %zu more", lines.count - MOST_LINES);
    const char *link = json_get_text(document, "link");
    if (!link)
        return;
    buffer_add_text(out, "\n<");
    for (; *link; link++)
        buffer_printf(out, *link == '&' ? "%camp;" : "%c", *link);
    buffer_add_text(out, "|Open in pprof-diff>");
}

static struct error *post_message(const struct delivery *delivery)
{
    const char *url;
    struct error *error = slack_read_url(delivery->arena, delivery->receiver->address, &url);
    if (error) {
        error->kind = ERROR_IO; /* the file can be mended */
        return error;
    }
    SCOPED(buffer_release) struct buffer text = {0};
    for (size_t i = 0; i < json_array_size(delivery->documents); i++)
        add_alert(delivery->arena, &text, json_array_get(delivery->documents, i));
    SCOPED(json_release) json_t *message = json_object();
    json_put_text(message, "text", buffer_text(&text));
    json_put_bool(message, "unfurl_links", false);
    return delivery_post(delivery, url, message, "invalid_payload");
}

const struct receiver_type slack_receiver = {.batch_count = BATCH_COUNT,
                                             .pause_ns = SECOND_NS,
                                             .wants_whole_releases = true,
                                             .send = post_message};
