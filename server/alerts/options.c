#include "server/alerts/options.h"

#include "base/text.h"
#include "base/url.h"
#include "collector/options.h"
#include "diff/analysis/gate_policy.h"

#define FIELD(name) offsetof(struct alert_options, name)

static struct error *parse_external_url(struct arena *arena, const struct flag *flag,
                                        const char *text, void *field)
{
    (void)flag;
    struct url url;
    TRY(url_parse_http(arena, text, &url));
    if (url.username || *url.query)
        return error_new(ERROR_USAGE, "it goes into every alert, so leave out the password and "
                                      "the parameters");
    if (!text_ends_with(url.path, "/"))
        url.path = arena_printf(arena, "%s/", url.path);
    *(const char **)field = url_format(arena, &url);
    return NULL;
}

static struct error *parse_tolerance(struct arena *arena, const struct flag *flag, const char *text,
                                     void *field)
{
    TRY(gate_policy_of(&(struct gate_options){.tolerances = {&text, 1}}, &(struct gate_policy){0}));
    return flag_parse_list(arena, flag, text, field);
}

static struct error *parse_signals(struct arena *arena, const struct flag *flag, const char *text,
                                   void *field)
{
    TRY(signals_parse(text, (bool[SIGNAL_KIND_COUNT]){0}));
    return flag_parse_text(arena, flag, text, field);
}

const struct flag alert_flags[] = {
    {"alertmanager", "URL", NULL, flag_parse_list, FIELD(alertmanager_urls),
     "send alerts to the Alertmanager at URL; repeat it for each replica"},
    {"slack-webhook-file", "FILE", NULL, flag_parse_text, FIELD(slack_webhook_path),
     "post alerts to the Slack webhook whose URL is in FILE"},
    {"on-alert", "COMMAND", NULL, flag_parse_text, FIELD(command),
     "run this shell command, with JSON on its standard input, when an alert begins or ends"},
    {"external-url", "URL", NULL, parse_external_url, FIELD(external_url),
     "where people open the web page; alerts then link to it"},
    {"alert-interval", "D", "5m", flag_parse_period, FIELD(interval_ns),
     "assess each service every D, for the alerts and the metrics"},
    {"alert-tolerance", "[SIGNAL=]N%", NULL, parse_tolerance, FIELD(tolerances),
     "the --tolerance of the gate behind the alerts; repeatable"},
    {"alert-signals", "LIST", NULL, parse_signals, FIELD(signals), "its --signals"},
    {"alert-min-age", "D", "10m", flag_parse_duration, FIELD(min_age_ns),
     "its --min-age; a younger release resolves no alert"},
    {"leak-window", "D", "6h", flag_parse_period, FIELD(leak_window_ns),
     "look for leaks in the last D"},
    {0},
};

void alert_options_apply(const struct alert_options *options, struct gate_options *out)
{
    out->min_age_ns = options->min_age_ns;
    out->tolerances = options->tolerances;
    out->signals = options->signals;
    /* A rise is worth telling even if its release has since stopped answering. */
    out->max_age_ns = options->leak_window_ns;
}
