/* The words around a diff's rows: the verdict and its grounds above them, the background below. */
#include "report/escape.h"
#include "report/text/parts.h"

#include <math.h>

enum { MOST_RENAME_COUNT = 10 };

enum { MOST_CAUSE_COUNT = 3 };

static void print_causes(struct printer *printer, const struct diff_result *diff)
{
    struct arena *arena = printer->arena;
    const char *unit = diff->measure.unit;
    text_vector causes = {0};
    for (size_t i = 0; i < MIN(diff->causes.count, MOST_CAUSE_COUNT); i++)
        VECTOR_PUSH(arena, &causes,
                    arena_printf(arena, "%s %s", diff->causes.items[i].name,
                                 wording_change(diff->causes.items[i].estimate.delta, unit).text));
    if (diff->causes.count > causes.count)
        VECTOR_PUSH(arena, &causes,
                    arena_printf(arena, "and %zu more", diff->causes.count - MOST_CAUSE_COUNT));
    if (causes.count)
        print_line(printer, 0, "Cause%s: %s.", text_plural(causes.count),
                   text_join(arena, causes.items, causes.count, ", "));
    else if (diff->verdict == VERDICT_REGRESSED && !diff->moves.count && !diff->deciding.is_of_rows)
        print_line(printer, 0, "No one function stands out as the cause.");
    for (const struct move *move = diff->moves.items;
         move < diff->moves.items + MIN(diff->moves.count, MOST_CAUSE_COUNT); move++)
        print_line(printer, 0, "Moved: %s from %s to %s, under %s.",
                   wording_value(move->amount, unit).text, move->from, move->to, move->caller);
}

static void print_grounds(struct printer *printer, const struct diff_result *diff)
{
    struct arena *arena = printer->arena;
    const char *unit = diff->measure.unit;
    if (!diff->has_noise_model) {
        print_line(printer, 0, "The noise model is off: values are taken as exact.");
        return;
    }
    const struct estimate *shown = &diff->deciding.estimate;
    bool is_adjusted =
        fabs(shown->adjusted.high - shown->high) + fabs(shown->adjusted.low - shown->low) >
        (shown->high - shown->low) / 2;
    print_line(printer, 0, "%s confidence; %s%s%s.", diff->is_confident ? "High" : "Low",
               wording_interval(arena, is_adjusted ? shown->adjusted.low : shown->low,
                                is_adjusted ? shown->adjusted.high : shown->high, unit),
               is_adjusted ? " at equal traffic" : "",
               diff->learned_release_count
                   ? arena_printf(arena, "; noise learned from %s",
                                  wording_count(diff->learned_release_count, "release").text)
                   : "");
    if (diff->deciding.is_of_gauge)
        print_line(printer, 0,
                   "That is the runtime's own figure. The profiles are less exact: %s; %s.",
                   wording_movement(arena, &diff->total, unit),
                   wording_interval(arena, diff->total.low, diff->total.high, unit));
    const struct estimate *total = diff->gauge ? diff->gauge : &diff->total;
    if (diff->deciding.is_of_rows)
        print_line(printer, 0, "The total alone would not decide it: %s; %s.",
                   wording_movement(arena, total, unit),
                   wording_interval(arena, total->low, total->high, unit));
    if (diff->traffic)
        print_line(printer, 0, "%s", wording_traffic(arena, diff->traffic));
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
    struct arena *arena = printer->arena;
    const struct estimate *shown = &diff->deciding.estimate;
    const char *unit = diff->measure.unit;
    print_headline(
        printer, verdict_tone(diff->verdict), verdict_name(diff->verdict),
        arena_printf(
            arena, ": %s: %s %s%s.", wording_pair(arena, &diff->sides[0], &diff->sides[1]),
            diff->deciding.label, wording_movement(arena, shown, unit),
            wording_traffic_effect(arena, shown, diff->traffic ? diff->traffic->ratio : 1, unit)));
    print_causes(printer, diff);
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

static void print_memory(struct printer *printer, const struct memory_parts sides[2])
{
    static const struct column columns[] = {{"Part", .kind = COLUMN_TEXT},
                                            {"Before", .kind = COLUMN_NUMBER},
                                            {"After", .kind = COLUMN_NUMBER},
                                            {"Change", .kind = COLUMN_NUMBER}};
    const struct {
        const char *label;
        double base, new;
    } parts[] = {{"Live heap", sides[0].live, sides[1].live},
                 {"Garbage and idle heap", sides[0].garbage, sides[1].garbage},
                 {"Stacks", sides[0].stacks, sides[1].stacks},
                 {"The runtime", sides[0].runtime, sides[1].runtime},
                 {"Outside Go", sides[0].other, sides[1].other},
                 {"RSS", sides[0].rss, sides[1].rss}};
    struct table table = TABLE(printer, columns);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        table_add_row(&table);
        table_add(&table, parts[i].label);
        table_add(&table, wording_value(parts[i].base, "bytes").text);
        table_add(&table, wording_value(parts[i].new, "bytes").text);
        table_add(&table, wording_change(parts[i].new - parts[i].base, "bytes").text);
    }
    print_heading(printer, "The parts of RSS");
    table_print(&table);
}

void print_diff_background(struct printer *printer, const struct diff_result *diff)
{
    print_findings(printer, diff);
    if (diff->memory)
        print_memory(printer, diff->memory);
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
