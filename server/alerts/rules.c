#include "server/alerts/rules.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/url.h"
#include "diff/analysis/gate_policy.h"
#include "diff/memory_results.h"
#include "diff/side/selector.h"

struct rules {
    struct arena *arena;
    const struct assessment *assessment;
    const char *external_url;
    const struct scorecard *card; /* NULL unless it has judged its signals */
    struct gate_policy policy;
    struct ledger *ledger;
};

/* "&NAME=RELEASE", or "" without one. */
static const char *side_parameter(struct arena *arena, const char *name, const char *release)
{
    if (!release)
        return "";
    bool is_plain = target_form_of(release) == TARGET_OPEN;
    return arena_printf(arena, "&%s=%s%s", name, is_plain ? "" : "release%3A",
                        url_encode(arena, release));
}

/* The page that shows most of a signal. */
static const char *link_to(const struct rules *rules, enum signal_kind kind,
                           const struct alert *alert)
{
    static const char *const views[SIGNAL_KIND_COUNT] = {
        [SIGNAL_ALLOC] = "compare&metric=alloc_space",
        [SIGNAL_CPU] = "compare&kind=cpu",
        [SIGNAL_GOROUTINES] = "compare&kind=goroutine",
        [SIGNAL_MUTEX] = "compare&kind=mutex",
        [SIGNAL_BLOCK] = "compare&kind=block",
        [SIGNAL_LEAK] = "leaks",
        [SIGNAL_DRIFT] = "timeline"};
    struct arena *arena = rules->arena;
    if (!rules->external_url)
        return NULL;
    /* Without a cause there may be no profiles of that kind. */
    const char *view =
        views[kind] && (alert->cause || !strstr(views[kind], "kind=")) ? views[kind] : "compare";
    return arena_printf(arena, "%s#view=%s&service=%s%s%s%s", rules->external_url, view,
                        url_encode(arena, alert->service),
                        side_parameter(arena, "base", alert->base_release),
                        side_parameter(arena, "new", alert->release),
                        side_parameter(arena, "side", kind == SIGNAL_LEAK ? alert->release : NULL));
}

/* "shop 1.5 against 1.4: FINDING. Cause: FUNCTION". */
static const char *summarize(struct arena *arena, const struct alert *alert, const char *finding)
{
    bool adds_cause = alert->cause && !strstr(finding, alert->cause);
    return arena_printf(arena, "%s%s%s%s%s: %s%s%s", alert->service, alert->release ? " " : "",
                        alert->release ?: "", alert->base_release ? " against " : "",
                        alert->base_release ?: "", finding, adds_cause ? ". Cause: " : "",
                        adds_cause ? alert->cause : "");
}

/* NULL if it was not asked for. */
static const struct signal *find_signal(const struct scorecard *card, enum signal_kind kind)
{
    for (size_t i = 0; card && i < card->signals.count; i++)
        if (text_equal(card->signals.items[i].name, signal_name(kind)))
            return &card->signals.items[i];
    return NULL;
}

/* False if the signal neither raises nor resolves its alert. */
static bool judge_signal(const struct rules *rules, enum signal_kind kind, enum alert_state *out)
{
    const struct signal *signal = find_signal(rules->card, kind);
    *out = signal && signal->outcome == SIGNAL_FAILED ? ALERT_FIRING : ALERT_RESOLVED;
    if (!signal || *out == ALERT_FIRING)
        return true;
    /* A signal that is absent with figures was too noisy to tell. */
    if (rules->card->is_provisional || signal->outcome == SIGNAL_UNDECIDED ||
        (signal->outcome == SIGNAL_ABSENT && signal->unit))
        return false;
    /* A rise near the tolerance would otherwise fire and resolve by turns. */
    const struct adjusted_change *change = &signal->estimate.adjusted;
    if (signal->unit && !rules->card->acceptance &&
        change->delta > rules->policy.of[kind].tolerance / 2 * change->baseline)
        *out = ALERT_DOUBTFUL;
    return true;
}

static struct alert alert_of_signal(const struct rules *rules, enum signal_kind kind)
{
    const struct signal *signal = find_signal(rules->card, kind);
    const struct result *const *answers = rules->assessment->answers;
    struct alert alert = {ALERT_SIGNAL,
                          rules->assessment->service,
                          signal_name(kind),
                          .release = rules->card->new->release,
                          .base_release = rules->card->base->release,
                          .cause =
                              signal && signal->outcome == SIGNAL_FAILED ? signal->cause : NULL,
                          .report = answers[QUESTION_GATE],
                          .gate = answers[QUESTION_GATE]};
    if (kind == SIGNAL_HEAP || kind == SIGNAL_LEAK) {
        alert.name = kind == SIGNAL_HEAP ? ALERT_REGRESSION : ALERT_LEAK;
        alert.subject = "";
        alert.report = answers[kind == SIGNAL_HEAP ? QUESTION_DIFF : QUESTION_LEAKS];
    }
    alert.summary =
        summarize(rules->arena, &alert,
                  arena_printf(rules->arena, "%s %s: %s", signal_name(kind),
                               signal ? signal_outcome_name(signal->outcome) : "absent",
                               signal && signal->reason ? signal->reason : "it is not judged"));
    alert.link = link_to(rules, kind, &alert);
    return alert;
}

static struct error *note_signal(const struct rules *rules, enum signal_kind kind)
{
    struct alert alert = alert_of_signal(rules, kind);
    return judge_signal(rules, kind, &alert.state) ? ledger_note(rules->ledger, &alert) : NULL;
}

/* The gate fails only a leak that the release brought, but an old one needs an alert too. */
static struct error *note_leak(const struct rules *rules)
{
    const struct assessment *assessment = rules->assessment;
    const struct result *report = assessment->answers[QUESTION_LEAKS];
    enum alert_state by_gate = ALERT_RESOLVED;
    bool is_decided = rules->card ? judge_signal(rules, SIGNAL_LEAK, &by_gate)
                                  : !assessment->answers[QUESTION_GATE] ||
                                        !assessment->answers[QUESTION_GATE]->scorecard->base;
    if (rules->card && (by_gate == ALERT_FIRING || (!report && !assessment_error(assessment))))
        return note_signal(rules, SIGNAL_LEAK);
    if (!report)
        return NULL;
    const struct leaks_result *leaks = report->leaks;
    struct alert alert = {ALERT_LEAK,
                          assessment->service,
                          "",
                          .release = leaks->side.release,
                          .report = report,
                          .gate = assessment->answers[QUESTION_GATE]};
    if (rules->card && text_equal(alert.release, rules->card->new->release))
        alert.base_release = rules->card->base->release;
    const char *finding = verdict_name(leaks->verdict);
    if (assessment->is_leak_accepted || !rules->policy.of[SIGNAL_LEAK].is_wanted) {
        finding = assessment->is_leak_accepted ? "its growth is accepted" : "leaks are not judged";
    } else if (leaks->verdict == VERDICT_LEAK) {
        alert.state = ALERT_FIRING;
        alert.cause = leaks->cause;
        finding = arena_printf(rules->arena, "%s, %s", finding, leaks->summary);
    } else if (leaks->verdict != VERDICT_NO_LEAK || !is_decided || assessment_error(assessment)) {
        return NULL;
    } else if (leaks->total.status || leaks->rows.count || by_gate == ALERT_DOUBTFUL) {
        alert.state = ALERT_DOUBTFUL;
    }
    alert.summary = summarize(rules->arena, &alert, finding);
    alert.link = link_to(rules, SIGNAL_LEAK, &alert);
    return ledger_note(rules->ledger, &alert);
}

/* Those that fire for the current release, as one alert with a line for each. */
static struct error *note_release(const struct rules *rules)
{
    struct arena *arena = rules->arena;
    const struct result *leaks = rules->assessment->answers[QUESTION_LEAKS];
    struct alert whole = {ALERT_RELEASE, rules->assessment->service, "",
                          .release = rules->card ? rules->card->new->release
                                     : leaks     ? leaks->leaks->side.release
                                                 : NULL};
    text_vector lines = {0};
    bool is_any_firing = false;
    for (size_t i = 0; i < rules->ledger->entries.count; i++) {
        const struct alert *part = &rules->ledger->entries.items[i]->alert;
        if (part->state != ALERT_FIRING || !text_equal(part->service, whole.service) ||
            !alert_is_about_release(part->name))
            continue;
        is_any_firing = true;
        if (part->release && !text_equal(part->release, whole.release))
            continue;
        VECTOR_PUSH(arena, &lines, text_printable(arena, part->summary));
        whole.link = whole.link ?: part->link;
    }
    if (is_any_firing && !lines.count)
        return NULL;
    whole.state = lines.count ? ALERT_FIRING : ALERT_RESOLVED;
    whole.summary = lines.count ? text_join(arena, lines.items, lines.count, "\n")
                                : summarize(arena, &whole, "no signal fails any more");
    return ledger_note(rules->ledger, &whole);
}

/* One alert for the service, so that a crash loop is told once. It describes the newest death. */
static struct error *note_deaths(const struct rules *rules, int64_t window_ns)
{
    struct arena *arena = rules->arena;
    const struct result *report = rules->assessment->answers[QUESTION_DEATHS];
    if (!report)
        return NULL;
    const struct postmortem_result *postmortem = report->postmortem;
    size_t count = postmortem->deaths.count + postmortem->other_count;
    struct alert alert = {ALERT_DEATH, rules->assessment->service, "", .report = report};
    const char *finding =
        arena_printf(arena, "no process has died for %s", duration_format(window_ns).text);
    if (count) {
        const struct death *death = &postmortem->deaths.items[0];
        alert.state = ALERT_FIRING;
        alert.release = death->release;
        alert.cause = death->rows.count ? death->rows.items[0].location.name : NULL;
        finding = arena_printf(arena, "%s died at %s UTC: %s%s%s", death->instance,
                               time_format(death->time_unix_ns).text, death->reason,
                               death->growth ? "; " : "", death->growth ?: "");
    }
    if (count > 1)
        finding = arena_printf(arena, "%zu deaths in %s; %s", count,
                               duration_format(window_ns).text, finding);
    alert.summary = summarize(arena, &alert, finding);
    if (rules->external_url)
        alert.link = arena_printf(arena, "%s#view=deaths&service=%s", rules->external_url,
                                  url_encode(arena, alert.service));
    return ledger_note(rules->ledger, &alert);
}

struct error *rules_apply(struct arena *arena, const struct assessment *assessment,
                          const struct alert_options *options, struct ledger *ledger)
{
    const struct result *gate = assessment->answers[QUESTION_GATE];
    struct rules rules = {arena, assessment, options->external_url,
                          gate && gate->scorecard->signals.count ? gate->scorecard : NULL,
                          .ledger = ledger};
    struct gate_options limits = {0};
    alert_options_apply(options, &limits);
    TRY(gate_policy_of(&limits, &rules.policy));
    for (enum signal_kind kind = 0; rules.card && kind < SIGNAL_KIND_COUNT; kind++)
        if (kind != SIGNAL_LEAK)
            TRY(note_signal(&rules, kind));
    TRY(note_leak(&rules));
    TRY(note_deaths(&rules, assessment_death_window_ns(options)));
    return note_release(&rules);
}
