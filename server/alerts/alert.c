#include "server/alerts/alert.h"

#include "base/text.h"

const char *alert_state_name(const struct alert *alert)
{
    return alert->state == ALERT_FIRING ? "firing" : "resolved";
}

bool alert_is_about_release(const char *name)
{
    return text_equal(name, ALERT_REGRESSION) || text_equal(name, ALERT_LEAK) ||
           text_equal(name, ALERT_SIGNAL);
}

json_t *alert_to_json(const struct alert *alert, int64_t time_unix_ns)
{
    json_t *document = json_object();
    json_put_integer(document, "version", 1);
    json_put_text(document, "alert", alert->name);
    json_put_text(document, "state", alert_state_name(alert));
    json_put_time(document, "time", time_unix_ns);
    json_put_text(document, "service", alert->service);
    json_put_text(document, "instance",
                  text_equal(alert->name, ALERT_DARK) ? alert->subject : NULL);
    json_put_text(document, "signal",
                  text_equal(alert->name, ALERT_SIGNAL) ? alert->subject : NULL);
    json_put_text(document, "release", alert->release);
    json_put_text(document, "base_release", alert->base_release);
    json_put_text(document, "cause", alert->cause);
    json_put_text(document, "summary", alert->summary);
    json_put_text(document, "link", alert->link);
    return document;
}

bool alert_document_is_firing(const json_t *document)
{
    return text_equal(json_get_text(document, "state"), "firing");
}
