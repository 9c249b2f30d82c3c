/* Release by release. A service's sparklines share one scale, so a step between releases shows. */
#include "report/text/parts.h"

#include <math.h>

static const struct column history_columns[] = {
    {"Release", .kind = COLUMN_NAME},
    {"Against", .kind = COLUMN_NAME},
    {"Total", .kind = COLUMN_NUMBER},
    {"Trend", .kind = COLUMN_TEXT},
    {"Change", .kind = COLUMN_NUMBER},
    {"95%", .kind = COLUMN_TEXT},
    {"Verdict", .kind = COLUMN_TEXT},
    {"Live heap", COLUMN_NUMBER, .is_extra = true},
    {"RSS", COLUMN_NUMBER, .is_extra = true},
    {"Procs", COLUMN_NUMBER, .is_extra = true},
    {"First seen", COLUMN_TEXT, .is_extra = true},
    {"Named by", COLUMN_TEXT, .is_extra = true},
    {"Biggest mover", COLUMN_NAME, .is_aside = true},
};

static const char *verdict_text(struct arena *arena, const struct history_release *release)
{
    if (release->verdict == VERDICT_INSUFFICIENT)
        return "too little data";
    if (release->verdict == VERDICT_NO_CHANGE &&
        *wording_traffic_effect(arena, &release->deciding.estimate, release->traffic_ratio, ""))
        return arena_printf(arena, "traffic x%.2g%s", release->traffic_ratio,
                            release->is_confident ? "" : " (?)");
    return arena_printf(arena, "%s%s",
                        release->verdict == VERDICT_NO_CHANGE ? "within noise"
                                                              : verdict_name(release->verdict),
                        release->is_confident ? "" : " (?)");
}

static void add_change(struct table *table, const struct history_release *release, const char *unit)
{
    struct arena *arena = table->printer->arena;
    const struct estimate *change = &release->deciding.estimate;
    if (!release->has_change) {
        table_skip(table, 2);
        table_add_toned(table, TONE_FAINT, "baseline");
        return;
    }
    bool is_quiet = release->verdict == VERDICT_NO_CHANGE;
    table_add(table, arena_printf(arena, "%s%s", release->deciding.is_of_gauge ? "* " : "",
                                  wording_change(change->delta, unit).text));
    table_add_toned(table, TONE_FAINT,
                    wording_margin(arena, change->delta, change->low, change->high, unit));
    table_add_toned(table, is_quiet ? TONE_PLAIN : verdict_tone(release->verdict),
                    verdict_text(arena, release));
}

static const char *gauge_text(struct arena *arena, double bytes)
{
    return bytes > 0 ? arena_text(arena, wording_value(bytes, "bytes").text) : "";
}

static void add_release(struct table *table, const struct history_release *release,
                        const char *release_before, struct spark_range range, const char *unit)
{
    struct arena *arena = table->printer->arena;
    table_add_row(table);
    table_add(table, release->info.name);
    table_add_toned(table, TONE_FAINT,
                    text_equal(release->replaced, release_before) ? NULL : release->replaced);
    table_add(table, wording_value(release->total, unit).text);
    table_add(table, wording_sparkline(&release->points, range).text);
    add_change(table, release, unit);
    table_add(table, gauge_text(arena, release->live_heap_bytes));
    table_add(table, gauge_text(arena, release->rss_bytes));
    table_add_count(table, release->info.process_count);
    table_add_toned(table, TONE_FAINT,
                    arena_printf(arena, "%.16s", wording_time(release->info.first_unix_ns).text));
    table_add_toned(table, TONE_FAINT, release_source_name(release->info.source));
    if (release->cause &&
        !(release->mover && text_equal(release->cause, release->mover->location.name)))
        table_add(table, arena_printf(arena, "under %s", release->cause));
    else if (release->mover)
        table_add(table, arena_printf(arena, "%s %s", release->mover->location.name,
                                      wording_change(release->mover->estimate.delta, unit).text));
}

static void print_overall(struct printer *printer, const struct history_service *service)
{
    if (service->releases.count < 2)
        return;
    const struct history_release *releases = service->releases.items;
    const struct history_release *last = &releases[service->releases.count - 1];
    if (!service->has_overall && (service->releases.count > 2 || !last->has_change))
        return;
    const struct deciding_change *deciding =
        service->has_overall ? &service->overall_deciding : &last->deciding;
    const struct estimate *change = &deciding->estimate;
    if (!isfinite(change->delta))
        return;
    enum verdict verdict = service->has_overall ? service->overall_verdict : last->verdict;
    const char *unit = service->measure.unit;
    print_headline(printer, verdict_tone(verdict), verdict_name(verdict),
                   arena_printf(printer->arena, " from %s to %s: %s %s; %s.", releases[0].info.name,
                                last->info.name, deciding->label,
                                wording_movement(printer->arena, change, unit),
                                wording_interval(printer->arena, change->low, change->high, unit)));
}

static void print_drift(struct printer *printer, const struct history_service *service)
{
    const struct drift *drift = service->drift;
    if (drift)
        print_line(printer, 0, "Drift since %s: %s %s%s%s.", drift->since, drift->change.label,
                   wording_movement(printer->arena, &drift->change.estimate, service->measure.unit),
                   drift->cause ? ", in " : "", drift->cause ?: "");
}

/* The latest regression, or else the largest change with a verdict; 0 if there is neither. */
static size_t release_to_explain(const struct history_service *service)
{
    const struct history_release *releases = service->releases.items;
    size_t best = 0;
    for (size_t i = service->releases.count; i-- > 1;) {
        if (!releases[i].has_change)
            continue;
        if (releases[i].verdict == VERDICT_REGRESSED)
            return i;
        bool has_moved =
            releases[i].verdict == VERDICT_IMPROVED || releases[i].verdict == VERDICT_MIXED;
        if (has_moved &&
            (!best || fabs(releases[i].change.delta) > fabs(releases[best].change.delta)))
            best = i;
    }
    return best;
}

static void print_culprit(struct printer *printer, const struct history_service *service)
{
    const struct history_release *release = &service->releases.items[release_to_explain(service)];
    if (release->has_change && release->verdict == VERDICT_REGRESSED)
        print_line(printer, 0, "The latest regression is %s, against %s: %s %s%s%s.",
                   release->info.name, release->replaced, release->deciding.label,
                   wording_change(release->deciding.estimate.delta, service->measure.unit).text,
                   release->cause && !release->deciding.is_of_rows ? ", in " : "",
                   release->cause && !release->deciding.is_of_rows ? release->cause : "");
}

static void print_change_points(struct printer *printer, const struct history_service *service)
{
    if (service->change_points.count)
        printer_begin_block(printer);
    for (size_t i = 0; i < service->change_points.count; i++) {
        const struct change_point *change_point = &service->change_points.items[i];
        print_item(printer, change_tone(change_point->estimate.delta, true),
                   arena_printf(printer->arena, "Stepped %s in %s",
                                change_point->estimate.delta > 0 ? "up" : "down",
                                change_point->release),
                   arena_printf(printer->arena, ": %s %s.", change_point->name,
                                wording_movement(printer->arena, &change_point->estimate,
                                                 service->measure.unit)));
    }
}

void print_service_history(struct printer *printer, const struct history_service *service)
{
    struct spark_range range = {0};
    bool has_doubt = false, shows_gauge = false;
    for (size_t i = 0; i < service->releases.count; i++) {
        const struct history_release *release = &service->releases.items[i];
        spark_range_include(&range, &release->points);
        shows_gauge |= release->deciding.is_of_gauge;
        has_doubt |= release->has_change && !release->is_confident &&
                     release->verdict != VERDICT_INSUFFICIENT;
    }
    struct table table = TABLE(printer, history_columns);
    for (size_t i = 0; i < service->releases.count; i++)
        add_release(&table, &service->releases.items[i],
                    i ? service->releases.items[i - 1].info.name : NULL, range,
                    service->measure.unit);
    print_overall(printer, service);
    print_culprit(printer, service);
    print_drift(printer, service);
    print_change_points(printer, service);
    table_print(&table);
    if (shows_gauge)
        print_paragraph(printer,
                        "* marks the runtime's own figure, which is more exact than the profiles.");
    if (has_doubt)
        print_paragraph(printer, "(?) marks low confidence: 'diff' on the two releases says why.");
}

static void print_next_step(struct printer *printer, const struct history_service *service)
{
    struct arena *arena = printer->arena;
    const struct history_release *releases = service->releases.items;
    const char *flags = scope_flags(arena, &service->measure, service->service);
    size_t after = release_to_explain(service);
    const char *before = after ? releases[after].replaced : releases[0].info.name;
    if (!after && service->has_overall && service->overall.is_significant)
        after = service->releases.count - 1;
    if (after)
        print_command(printer, "Next", "diff %s %s%s%s", release_operand(arena, before),
                      release_operand(arena, releases[after].info.name), flags,
                      printer->repeated_flags);
    else if (service->releases.count == 1)
        print_command(printer, "A verdict needs a second release. Meanwhile", "top %s%s",
                      release_operand(arena, releases[0].info.name), flags);
}

void print_history(struct printer *printer, const struct history_result *history)
{
    const char *subject =
        history->function ? arena_printf(printer->arena, " of /%s/", history->function) : "";
    for (size_t i = 0; i < history->services.count; i++) {
        const struct history_service *service = &history->services.items[i];
        print_heading(printer, "%s: %s%s per process, by release", service->service,
                      service->measure.metric, subject);
        print_service_history(printer, service);
        print_next_step(printer, service);
    }
    if (!history->services.count) {
        print_paragraph(printer, "No releases match.");
        print_first_step(printer);
    }
    print_messages(printer, &history->warnings, &history->notes);
    if (history->services.count > 1)
        print_command(printer, "For every service in one table", "fleet");
}
