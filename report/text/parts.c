#include "report/text/parts.h"

#include "diff/side/selector.h"
#include "report/escape.h"

#include <math.h>

void print_sides(struct printer *printer, const struct side_summary *sides, size_t count,
                 const char *unit)
{
    int label_width = count > 2 ? 8 : 7, total_width = 0;
    for (size_t i = 0; i < count; i++)
        total_width = MAX(total_width, (int)strlen(wording_value(sides[i].total, unit).text));
    printer_begin_block(printer);
    for (size_t i = 0; i < count; i++) {
        const char *label = i == 0   ? "Before:"
                            : i == 1 ? "After:"
                                     : arena_printf(printer->arena, "After %zu:", i);
        struct short_text total = wording_value(sides[i].total, unit);
        const char *side = wording_side(printer->arena, &sides[i]);
        if (sides[i].replica_count >= 1.5 && isfinite(sides[i].total))
            side = arena_printf(printer->arena, "%s; %s in all, on %.0f replicas", side,
                                wording_value(sides[i].total * sides[i].replica_count, unit).text,
                                sides[i].replica_count);
        if (printer->is_markdown)
            print_item(printer, TONE_PLAIN, label,
                       arena_printf(printer->arena, " %s, %s", total.text, side));
        else
            print_labelled(printer,
                           arena_printf(printer->arena, "%-*s %*s  ", label_width, label,
                                        total_width, total.text),
                           side);
    }
}

void print_gate(struct printer *printer, const struct gate *gate)
{
    static const struct {
        const char *headline;
        enum tone tone;
    } outcomes[] = {
        [GATE_PASSED] = {"Check PASSED", TONE_GOOD},
        [GATE_FAILED] = {"Check FAILED", TONE_BAD},
        [GATE_UNDECIDED] = {"Check CANNOT TELL", TONE_DOUBT},
    };
    if (!gate)
        return;
    print_headline(printer, outcomes[gate->outcome].tone, outcomes[gate->outcome].headline,
                   arena_printf(printer->arena, " (exit status %d)", (int)gate->outcome));
    for (size_t i = 0; i < gate->rules.count; i++) {
        const struct gate_rule *rule = &gate->rules.items[i];
        print_item(printer, outcomes[rule->outcome].tone, gate_outcome_name(rule->outcome),
                   arena_printf(printer->arena, ", %s: %s", rule->name, rule->reason));
    }
    if (gate->other_rises)
        print_item(printer, TONE_DOUBT, "But",
                   arena_printf(printer->arena, ": %s", gate->other_rises));
}

void table_add_callers(struct table *table, const struct location *location, size_t most_count)
{
    if (location->via)
        table_add_detail(table, arena_printf(table->printer->arena, "via %s", location->via));
    /* The first frame is the row's own name. */
    for (size_t i = 1; i < location->frames.count && i <= most_count; i++)
        table_add_detail(table, location->frames.items[i]);
    if (location->frames.count && location->frames.count - 1 > most_count)
        table_add_detail(table, "…");
}

void print_first_step(struct printer *printer)
{
    print_command(printer, "To collect profiles", "collect http://HOST:6060");
    print_command(printer, "To store files that you have",
                  "import DIRECTORY --service NAME --release NAME");
}

void print_messages(struct printer *printer, const text_vector *warnings, const text_vector *notes)
{
    if (printer->is_markdown)
        print_list(printer, "Warnings", warnings);
    print_list(printer, "Notes", notes);
}

const char *scope_flags(struct arena *arena, const struct measure *measure, const char *service)
{
    const char *flags = "";
    if (!text_equal(measure->metric, "inuse_space"))
        flags = arena_printf(arena, " --metric %s", escape_shell(arena, measure->metric));
    /* These two kinds have the same metrics. */
    if (text_equal(measure->kind, "mutex") || text_equal(measure->kind, "block"))
        flags = arena_printf(arena, "%s --kind %s", flags, measure->kind);
    if (service)
        flags = arena_printf(arena, "%s --service %s", flags, escape_shell(arena, service));
    return flags;
}

const char *release_operand(struct arena *arena, const char *name)
{
    bool needs_prefix = target_form_of(name) != TARGET_OPEN || *name == '-';
    return escape_shell(arena, needs_prefix ? arena_printf(arena, "release:%s", name) : name);
}
