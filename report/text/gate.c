/* The scorecard of `gate`. Its first lines are the whole answer: the outcome, the service, both
 * releases, the deciding figure and the cause. As Markdown it is a comment for a pull request. */
#include "base/text.h"
#include "report/escape.h"
#include "report/text/parts.h"

#include <math.h>

static const enum tone signal_tones[] = {[SIGNAL_ABSENT] = TONE_FAINT,
                                         [SIGNAL_PASSED] = TONE_GOOD,
                                         [SIGNAL_UNDECIDED] = TONE_DOUBT,
                                         [SIGNAL_FAILED] = TONE_BAD};

static void print_answer(struct printer *printer, const struct scorecard *card)
{
    struct arena *arena = printer->arena;
    const char *pair = wording_pair(arena, card->base, card->new);
    print_headline(
        printer,
        card->outcome == GATE_PASSED   ? TONE_GOOD
        : card->outcome == GATE_FAILED ? TONE_BAD
                                       : TONE_DOUBT,
        card->outcome == GATE_PASSED   ? "PASSED"
        : card->outcome == GATE_FAILED ? "FAILED"
                                       : "UNDECIDED",
        arena_printf(arena, "%s%s (exit status %d)", *pair ? ": " : "", pair, (int)card->outcome));
    if (card->cause)
        print_line(printer, 0, "Cause: %s", card->cause);
    print_line(printer, 0, "%s.", card->reason);
    if (card->acceptance && !strstr(card->reason, card->acceptance))
        print_line(printer, 0, "This release is accepted: %s", card->acceptance);
}

static void print_signals(struct printer *printer, const struct scorecard *card)
{
    static const struct column columns[] = {
        {"Signal", .kind = COLUMN_TEXT},         {"Outcome", .kind = COLUMN_TEXT},
        {"Before", .kind = COLUMN_NUMBER},       {"After", .kind = COLUMN_NUMBER},
        {"Change", .kind = COLUMN_NUMBER},       {"95%", COLUMN_TEXT, .is_extra = true},
        {"Cause", COLUMN_NAME, .is_aside = true}};
    struct table table = TABLE(printer, columns);
    text_vector absent = {0};
    for (const struct signal *signal = card->signals.items;
         signal < card->signals.items + card->signals.count; signal++) {
        const struct estimate *estimate = &signal->estimate;
        if (signal->outcome == SIGNAL_ABSENT && !signal->unit) {
            VECTOR_PUSH(printer->arena, &absent, signal->name);
            continue;
        }
        table_add_row(&table);
        table_add(&table, signal->name);
        table_add_toned(&table, signal_tones[signal->outcome],
                        signal_outcome_name(signal->outcome));
        if (!signal->unit)
            continue;
        table_add(&table, wording_value(estimate->base, signal->unit).text);
        table_add(&table, wording_value(estimate->new, signal->unit).text);
        table_add(&table, wording_change(estimate->delta, signal->unit).text);
        table_add_toned(&table, TONE_FAINT,
                        wording_margin(printer->arena, estimate->delta, estimate->low,
                                       estimate->high, signal->unit));
        table_add(&table, signal->cause);
    }
    table_print(&table);
    if (absent.count)
        print_paragraph(printer, "Not judged: %s.",
                        text_join(printer->arena, absent.items, absent.count, ", "));
}

/* For every signal whose outcome its figures do not make plain. */
static void print_reasons(struct printer *printer, const struct scorecard *card)
{
    bool has_heading = false;
    for (const struct signal *signal = card->signals.items;
         signal < card->signals.items + card->signals.count; signal++) {
        const struct estimate *estimate = &signal->estimate;
        bool is_plain = signal->outcome == SIGNAL_PASSED && (!signal->unit || estimate->low <= 0);
        if (!signal->reason || is_plain || (signal->outcome == SIGNAL_ABSENT && !signal->unit) ||
            text_ends_with(card->reason, signal->reason))
            continue;
        if (!has_heading)
            print_heading(printer, "Why");
        has_heading = true;
        print_item(printer, signal_tones[signal->outcome], signal->name,
                   arena_printf(printer->arena, ": %s.", signal->reason));
    }
}

static void print_data(struct printer *printer, const struct scorecard *card)
{
    if (!card->new)
        return;
    print_heading(printer, "Data");
    if (card->base)
        print_item(printer, TONE_PLAIN, "Before:",
                   arena_printf(printer->arena, " %s", wording_side(printer->arena, card->base)));
    print_item(printer, TONE_PLAIN, "After:",
               arena_printf(printer->arena, " %s", wording_side(printer->arena, card->new)));
    if (card->traffic)
        print_item(printer, TONE_PLAIN, "", wording_traffic(printer->arena, card->traffic));
    if (card->learned_release_count)
        print_item(printer, TONE_PLAIN, "",
                   arena_printf(printer->arena, "Noise was learned from %s.",
                                wording_count(card->learned_release_count, "release").text));
}

/* The report that shows more of a signal; NULL if there is none. */
static const char *command_for(const char *signal)
{
    static const char *const commands[SIGNAL_KIND_COUNT] = {
        [SIGNAL_HEAP] = "diff",
        [SIGNAL_ALLOC] = "diff --metric alloc_space",
        [SIGNAL_CPU] = "diff --kind cpu",
        [SIGNAL_GOROUTINES] = "diff --kind goroutine",
        [SIGNAL_MUTEX] = "diff --kind mutex",
        [SIGNAL_BLOCK] = "diff --kind block",
        [SIGNAL_MEMORY] = "diff",
        [SIGNAL_LEAK] = "leaks",
        [SIGNAL_DRIFT] = "history"};
    for (enum signal_kind kind = 0; kind < SIGNAL_KIND_COUNT; kind++)
        if (text_equal(signal, signal_name(kind)))
            return commands[kind];
    return NULL;
}

static void print_next_steps(struct printer *printer, const struct scorecard *card)
{
    struct arena *arena = printer->arena;
    if (card->outcome != GATE_FAILED || !card->base->release || !card->new->release ||
        !card->new->service)
        return;
    const char *service = escape_shell(arena, card->new->service),
               *base = release_operand(arena, card->base->release),
               *new = release_operand(arena, card->new->release);
    const char *command = command_for(card->leading_signal);
    bool is_leak = text_equal(command, "leaks");
    /* Without a cause there may be no profiles of that kind. */
    if (command && (card->cause || !strstr(command, "--kind")))
        print_command(printer, "Next", "%s %s --service %s", command,
                      is_leak                          ? new
                      : text_equal(command, "history") ? "--since 30d"
                                                       : arena_printf(arena, "%s %s", base, new),
                      service);
    print_command(printer, "If this is meant", "accept %s --service %s%s --reason TEXT", new,
                  service, is_leak ? " --signals leak" : "");
}

void print_scorecard(struct printer *printer, const struct scorecard *card)
{
    print_answer(printer, card);
    print_signals(printer, card);
    print_reasons(printer, card);
    print_data(printer, card);
    print_messages(printer, &card->warnings, &card->notes);
    print_next_steps(printer, card);
}
