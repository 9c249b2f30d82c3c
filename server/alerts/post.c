#include "server/alerts/post.h"

#include "base/text.h"
#include "base/units.h"

enum { STATUS_CLASS = 100 };

struct error *delivery_post(const struct delivery *delivery, const char *url, const json_t *body,
                            const char *refusal)
{
    static const struct http_client client = {.uses_environment_proxy = true};
    SCOPED(buffer_release) struct buffer text = {0};
    SCOPED(http_reply_release) struct http_reply reply = {0};
    json_write(body, false, &text);
    TRY(http_send(&(struct http_request){.url = url,
                                         .client = &client,
                                         .header = "Content-Type: application/json",
                                         .body = buffer_bytes(&text),
                                         .timeout_ns = 10 * SECOND_NS,
                                         .max_reply_bytes = MIB,
                                         .is_cancelled = delivery->is_cancelled},
                  &reply));
    struct error *error = reply.status / STATUS_CLASS == 2 ? NULL : http_check_status(&reply);
    if (error && refusal && text_starts_with(buffer_text(&reply.body), refusal))
        error->kind = ERROR_BAD_INPUT;
    return error;
}
