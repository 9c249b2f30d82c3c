/* The words around a diff's rows: the verdict and its grounds above them, the background below. */
#include "report/escape.h"
#include "report/text/parts.h"

#include <math.h>

enum { MOST_RENAME_COUNT = 10 };

static size_t significant_row_count(const struct diff_result *diff)
{
    size_t count = diff->other_significant_count;
    for (size_t i = 0; i < diff->rows.count; i++)
        count +=
            diff->rows.items[i].status != ROW_UNCHANGED && !diff->rows.items[i].is_outside_verdict;
    return count;
}

static void print_grounds(struct printer *printer, const struct diff_result *diff)
{
    struct arena *arena = printer->arena;
    const char *unit = diff->measure.unit;
    if (!diff->has_noise_model) {
        print_line(printer, 0, "The noise model is off: values are taken as exact.");
        return;
    }
    const struct estimate *gauge = diff->gauge, *shown = deciding_change(&diff->total, gauge);
    print_line(printer, 0, "%s confidence; %s.", diff->is_confident ? "High" : "Low",
               wording_interval(arena, shown->low, shown->high, unit));
    if (shown == gauge)
        print_line(printer, 0,
                   "That is the runtime's live-heap gauge. The profiles are less exact: %s; %s.",
                   wording_movement(arena, &diff->total, unit),
                   wording_interval(arena, diff->total.low, diff->total.high, unit));
    else if (gauge)
        print_line(printer, 0, "The runtime's live-heap gauge, which decides on the total: %s; %s.",
                   wording_movement(arena, gauge, unit),
                   wording_interval(arena, gauge->low, gauge->high, unit));
    bool has_moved = diff->verdict != VERDICT_NO_CHANGE && diff->verdict != VERDICT_INSUFFICIENT;
    size_t row_count = significant_row_count(diff);
    if (has_moved && row_count && !(gauge ? gauge : &diff->total)->is_significant)
        print_line(printer, 0, "The verdict rests on %s; the total alone would not decide it.",
                   wording_count(row_count, "row").text);
}

static void print_detection_limits(struct printer *printer, const struct diff_result *diff)
{
    struct arena *arena = printer->arena;
    const char *unit = diff->measure.unit;
    const struct estimate *total = diff->gauge ? diff->gauge : &diff->total;
    text_vector limits = {0};
    if (isfinite(total->detectable) && total->detectable > 0) {
        struct short_text share = wording_share(total->detectable, total->base);
        VECTOR_PUSH(arena, &limits,
                    arena_printf(arena, "%s%s in the total",
                                 value_format(total->detectable, unit).text,
                                 *share.text ? arena_printf(arena, " (%s)", share.text) : ""));
    }
    if (diff->largest_row_name && diff->largest_row_detectable > 0)
        VECTOR_PUSH(arena, &limits,
                    arena_printf(arena, "%s in the largest row (%s)",
                                 wording_value(diff->largest_row_detectable, unit).text,
                                 diff->largest_row_name));
    if (diff->new_row_detectable > 0)
        VECTOR_PUSH(arena, &limits,
                    arena_printf(arena, "%s in a new row",
                                 wording_value(diff->new_row_detectable, unit).text));
    if (limits.count)
        print_line(printer, 0, "The smallest rise that these data could show: %s.",
                   text_join(arena, limits.items, limits.count, ", "));
}

void print_verdict(struct printer *printer, const struct diff_result *diff)
{
    const struct estimate *shown = deciding_change(&diff->total, diff->gauge);
    print_headline(printer, verdict_tone(diff->verdict), verdict_name(diff->verdict),
                   arena_printf(printer->arena, ": %s %s.",
                                shown == diff->gauge ? "live heap" : diff->measure.metric,
                                wording_movement(printer->arena, shown, diff->measure.unit)));
    print_grounds(printer, diff);
    if (diff->verdict == VERDICT_NO_CHANGE)
        print_detection_limits(printer, diff);
    if (diff->advice)
        print_line(printer, 0, "%s", diff->advice);
}

void print_other_rows(struct printer *printer, const struct diff_result *diff)
{
    size_t count = diff->other_count;
    for (size_t i = 0; i < diff->rows.count; i++)
        count += diff->rows.items[i].estimate.delta == 0;
    struct short_text rows =
        wording_count(count, count < diff->other_count + diff->rows.count ? "other row" : "row");
    struct short_text change = wording_change(diff->other_delta, diff->measure.unit);
    if (diff->other_significant_count)
        print_paragraph(printer, "%s in %s, %zu of them significant (--top 0 lists those).",
                        change.text, rows.text, diff->other_significant_count);
    else if (diff->other_delta != 0)
        print_paragraph(printer, "%s in %s, %s%s (--all --top 0 lists them).", change.text,
                        rows.text, count > 1 ? "each " : "",
                        diff->has_noise_model ? "within noise" : "below the least change");
    else if (count)
        print_paragraph(printer, "No net change in %s.", rows.text);
}

static bool is_between_words(const char *name, size_t position)
{
    return position == 0 || strchr("/.", name[position]) || strchr("/.", name[position - 1]);
}

/* "shop/{pkg => model}/labels.New": what two names share is written once, in whole words. */
static const char *describe_rename(struct arena *arena, const char *from, const char *to)
{
    size_t start = 0, end = 0, from_length = strlen(from), to_length = strlen(to);
    size_t room = MIN(from_length, to_length);
    for (size_t i = 1; i <= room && from[from_length - i] == to[to_length - i]; i++)
        if (is_between_words(from, from_length - i) && is_between_words(to, to_length - i))
            end = i;
    for (size_t i = 1; i <= room - end && from[i - 1] == to[i - 1]; i++)
        if (is_between_words(from, i) && is_between_words(to, i))
            start = i;
    return arena_printf(arena, "%.*s{%.*s => %.*s}%s", (int)start, from,
                        (int)(from_length - start - end), from + start,
                        (int)(to_length - start - end), to + start, to + to_length - end);
}

static void print_renames(struct printer *printer, const struct diff_result *diff)
{
    static const struct column columns[] = {
        {"Rule", .kind = COLUMN_TEXT},
        {"Name", .kind = COLUMN_NAME},
    };
    if (!diff->renames.count)
        return;
    struct table table = TABLE(printer, columns);
    table.hides_titles = true;
    for (size_t i = 0; i < MIN(diff->renames.count, MOST_RENAME_COUNT); i++) {
        const struct rename *rename = &diff->renames.items[i];
        table_add_row(&table);
        table_add_toned(&table, TONE_FAINT, rename->rule);
        table_add(&table, describe_rename(printer->arena, rename->from, rename->to));
    }
    print_heading(printer, "Renamed, and compared as one");
    table_print(&table);
    if (diff->renames.count > table.rows.count)
        print_paragraph(printer, "And %zu more (--format json lists them).",
                        diff->renames.count - table.rows.count);
}

static void print_finding(struct printer *printer, const struct finding *finding)
{
    static const enum tone tones[] = {TONE_STRONG, TONE_DOUBT, TONE_BAD};
    bool is_resolved = finding->state == FINDING_RESOLVED;
    print_item(printer, is_resolved ? TONE_GOOD : tones[finding->severity],
               arena_printf(printer->arena, "%s, %s", finding_state_name(finding->state),
                            severity_name(finding->severity)),
               arena_printf(printer->arena, ": %s",
                            finding->subject ? finding->subject : finding->summary));
    if (finding->subject)
        print_line(printer, 2, "%s", finding->summary);
    if (!is_resolved && finding->advice)
        print_line(printer, 2, "%s", finding->advice);
}

static void print_findings(struct printer *printer, const struct diff_result *diff)
{
    if (diff->findings.count)
        print_heading(printer, "Findings");
    for (enum finding_state state = FINDING_NEW; state <= FINDING_PERSISTENT; state++)
        for (size_t i = 0; i < diff->findings.count; i++)
            if (diff->findings.items[i].state == state)
                print_finding(printer, &diff->findings.items[i]);
}

static void print_context(struct printer *printer, const struct diff_result *diff)
{
    static const struct column columns[] = {
        {"Figure", .kind = COLUMN_TEXT},
        {"Before", .kind = COLUMN_NUMBER},
        {"After", .kind = COLUMN_NUMBER},
        {"Change", .kind = COLUMN_NUMBER},
    };
    struct table table = TABLE(printer, columns);
    for (size_t i = 0; i < diff->context.count; i++) {
        const struct context_figure *figure = &diff->context.items[i];
        table_add_row(&table);
        table_add(&table, figure->label);
        table_add(&table, wording_value(figure->base, figure->unit).text);
        table_add(&table, wording_value(figure->new, figure->unit).text);
        table_add(&table, wording_relative_change(figure->new - figure->base, figure->base).text);
    }
    if (table.rows.count)
        print_heading(printer, "Context, outside the verdict");
    table_print(&table);
}

void print_diff_background(struct printer *printer, const struct diff_result *diff)
{
    print_findings(printer, diff);
    print_context(printer, diff);
    print_renames(printer, diff);
    print_list(printer, "Notes", &diff->notes);
}

/* The largest rise, or failing that the largest fall. */
static const struct diff_row *row_to_explain(const struct diff_result *diff)
{
    const struct diff_row *fall = NULL;
    for (size_t i = 0; i < diff->rows.count; i++) {
        const struct diff_row *row = &diff->rows.items[i];
        if (row->status == ROW_UNCHANGED || row->is_outside_verdict)
            continue;
        if (row->estimate.delta > 0 && diff->verdict != VERDICT_IMPROVED)
            return row;
        fall = fall ? fall : row;
    }
    return fall;
}

void print_diff_next_step(struct printer *printer, const struct diff_result *diff)
{
    struct arena *arena = printer->arena;
    const struct side_summary *sides = diff->sides;
    if (text_equal(sides[0].selector, "-") || text_equal(sides[1].selector, "-"))
        return;
    const char *service = text_equal(sides[0].service, sides[1].service) ? sides[1].service : NULL;
    const char *scope =
        arena_printf(arena, "%s %s%s%s", escape_shell(arena, sides[0].selector),
                     escape_shell(arena, sides[1].selector),
                     scope_flags(arena, &diff->measure, service), printer->repeated_flags);
    enum row_key by = diff->measure.by == BY_STACK ? BY_LEAF : diff->measure.by;
    const struct diff_row *row = row_to_explain(diff);
    if (row)
        print_command(printer, "Next", "why %s %s%s", escape_shell(arena, row->location.name),
                      scope,
                      by == BY_OWNER ? "" : arena_printf(arena, " --by %s", row_key_name(by)));
    else if ((diff->verdict == VERDICT_REGRESSED || diff->verdict == VERDICT_IMPROVED) &&
             by != BY_PACKAGE && by != BY_MODULE)
        print_command(printer, "No single row stands out. Next", "diff %s --by package", scope);
}
