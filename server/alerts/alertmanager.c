/* Alertmanager's API, version 2. The labels identify an alert there, so whatever can change while
 * it fires is an annotation. */
#include "base/clock.h"
#include "base/text.h"
#include "server/alerts/post.h"

static const int64_t least_lifetime_ns = 4 * MINUTE_NS;

/* Alertmanager notifies nobody of an alert that it first hears of as resolved. One that ended while
 * it was down is therefore shown as firing for this long. That outlasts the default group_interval,
 * for which an alert waits if it joins a group that has been sent. */
static const int64_t late_lifetime_ns = 6 * MINUTE_NS;

/* As in deploy/prometheus/alerts.yml. */
static const char *alert_name_of(const char *name)
{
    static const char *const names[][2] = {{ALERT_REGRESSION, "ReleaseUsesMoreMemory"},
                                           {ALERT_LEAK, "MemoryLeak"},
                                           {ALERT_SIGNAL, "ReleaseFailsSignal"},
                                           {ALERT_DEATH, "ProcessDied"},
                                           {ALERT_DARK, "ProfileTargetDown"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(name, names[i][0]))
            return names[i][1];
    return name;
}

static void put_present(json_t *object, const char *key, const char *text)
{
    if (!text_is_empty(text))
        json_put_text(object, key, text);
}

static json_t *postable_alert(const struct delivery *delivery, const json_t *document)
{
    static const char *const label_names[] = {"service", "release", "signal", "instance"};
    static const char *const annotation_names[] = {"summary", "cause", "base_release", "link"};
    const json_t *fired = json_object_get(document, "fired") ?: document;
    json_t *alert = json_object(), *labels = json_put(alert, "labels", json_object()),
           *annotations = json_put(alert, "annotations", json_object());
    json_put_text(labels, "alertname", alert_name_of(json_get_text(fired, "alert")));
    json_put_text(labels, "severity", "warning");
    for (size_t i = 0; i < COUNT_OF(label_names); i++)
        put_present(labels, label_names[i], json_get_text(fired, label_names[i]));
    for (size_t i = 0; i < COUNT_OF(annotation_names); i++)
        put_present(annotations, annotation_names[i], json_get_text(fired, annotation_names[i]));
    put_present(alert, "generatorURL", json_get_text(fired, "link"));

    int64_t now_ns = clock_unix_ns(), start_ns = now_ns, end_ns = now_ns;
    error_free(time_parse(json_get_text(fired, "time") ?: "now", now_ns, &start_ns));
    if (fired == document)
        end_ns += MAX(least_lifetime_ns, 3 * delivery->next_ns);
    else if (delivery->is_late)
        end_ns += late_lifetime_ns;
    if (fired != document)
        put_present(annotations, "resolution", json_get_text(document, "summary"));
    json_put_time(alert, "startsAt", MIN(start_ns, now_ns));
    json_put_time(alert, "endsAt", end_ns);
    return alert;
}

static struct error *post_alerts(const struct delivery *delivery)
{
    SCOPED(json_release) json_t *alerts = json_array();
    for (size_t i = 0; i < json_array_size(delivery->documents); i++)
        json_push(alerts, postable_alert(delivery, json_array_get(delivery->documents, i)));
    return delivery_post(delivery, delivery->receiver->address, alerts, NULL);
}

const struct receiver_type alertmanager_receiver = {
    .batch_count = 64, .keeps_state = true, .send = post_alerts};
