/* Every service in one table, after what needs attention. */
#include "report/escape.h"
#include "report/text/parts.h"

#include <math.h>

static void print_answer(struct printer *printer, const struct fleet_result *fleet)
{
    struct arena *arena = printer->arena;
    size_t troubled_count = 0, process_count = 0;
    double rss = 0;
    for (size_t i = 0; i < fleet->services.count; i++) {
        const struct fleet_service *entry = &fleet->services.items[i];
        troubled_count += entry->attention.count > 0;
        process_count += entry->process_count;
        rss += fmax(0, entry->parts.rss) * (double)entry->process_count;
    }
    print_headline(
        printer, troubled_count ? TONE_BAD : TONE_STRONG,
        troubled_count ? arena_printf(arena, "%zu of %s need%s attention", troubled_count,
                                      wording_count(fleet->services.count, "service").text,
                                      troubled_count == 1 ? "s" : "")
                       : "No leak, death or failed deploy was found",
        arena_printf(arena, ", since %s UTC. %s%s%s.", wording_time(fleet->since_unix_ns).text,
                     wording_count(process_count, "process").text,
                     rss > 0 ? " in all, with an RSS of " : " in all",
                     rss > 0 ? wording_value(rss, "bytes").text : ""));
    for (const struct fleet_service *entry = fleet->services.items;
         entry < fleet->services.items + troubled_count; entry++)
        for (size_t i = 0; i < entry->attention.count; i++)
            print_item(printer, TONE_STRONG, entry->service,
                       arena_printf(arena, ", %s.", entry->attention.items[i]));
}

static const char *describe(struct arena *arena, const struct fleet_service *entry,
                            int64_t newest_unix_ns)
{
    text_vector notes = {0};
    if (entry->last_unix_ns < newest_unix_ns - HOUR_NS)
        ADD_MESSAGE(arena, &notes, "last seen %s", wording_time(entry->last_unix_ns).text);
    if (entry->change.cause)
        ADD_MESSAGE(arena, &notes, "grew in %s", entry->change.cause);
    else if (entry->change.reason)
        VECTOR_PUSH(arena, &notes, entry->change.reason);
    if (entry->advice.no_advice)
        ADD_MESSAGE(arena, &notes, "no limit to set: %s", entry->advice.no_advice);
    return text_join(arena, notes.items, notes.count, "; ");
}

static void print_table(struct printer *printer, const struct fleet_result *fleet)
{
    static const struct column columns[] = {
        {"Service", .kind = COLUMN_NAME},
        {"Release", .kind = COLUMN_NAME},
        {"Replicas", .kind = COLUMN_NUMBER},
        {"RSS", .kind = COLUMN_NUMBER},
        {"In all", .kind = COLUMN_NUMBER},
        {"Live heap", COLUMN_NUMBER, .is_extra = true},
        {"Peak RSS", COLUMN_NUMBER, .is_extra = true},
        {"Limit now", COLUMN_NUMBER, .is_extra = true},
        {"Set limit", .kind = COLUMN_NUMBER},
        {"GOMEMLIMIT", .kind = COLUMN_NUMBER},
        {"Change", .kind = COLUMN_NUMBER},
        {"Note", COLUMN_TEXT, .is_aside = true},
    };
    const struct fleet_service *end = fleet->services.items + fleet->services.count;
    int64_t newest_unix_ns = 0;
    for (const struct fleet_service *entry = fleet->services.items; entry < end; entry++)
        newest_unix_ns = MAX(newest_unix_ns, entry->last_unix_ns);
    struct table table = TABLE(printer, columns);
    for (const struct fleet_service *entry = fleet->services.items; entry < end; entry++) {
        const double sizes[] = {
            entry->parts.rss,        entry->parts.rss * (double)entry->process_count,
            entry->parts.live,       entry->peak_rss,
            entry->container_limit,  entry->advice.limit,
            entry->advice.gomemlimit};
        table_add_row(&table);
        table_add_toned(&table, entry->attention.count ? TONE_BAD : TONE_PLAIN, entry->service);
        table_add(&table, entry->release);
        table_add_count(&table, entry->process_count);
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            table_add(&table, wording_value(sizes[i], "bytes").text);
        table_add(&table, entry->change.of
                              ? wording_relative_change(entry->change.new - entry->change.base,
                                                        entry->change.base)
                                    .text
                              : NULL);
        table_add(&table, describe(printer->arena, entry, newest_unix_ns));
    }
    table_print(&table);
}

void print_fleet(struct printer *printer, const struct fleet_result *fleet)
{
    if (!fleet->services.count) {
        print_paragraph(printer, "No service has data since %s UTC.",
                        wording_time(fleet->since_unix_ns).text);
        print_messages(printer, &fleet->warnings, &fleet->notes);
        return;
    }
    print_answer(printer, fleet);
    print_table(printer, fleet);
    print_paragraph(
        printer,
        "Sizes are of one process. The GOMEMLIMIT to set is 15%% above Go's part of the peak "
        "RSS, and is 90%% of what the limit leaves to Go. It holds for the traffic of this "
        "period.");
    print_messages(printer, &fleet->warnings, &fleet->notes);
    const struct fleet_service *first = fleet->services.items;
    if (first->attention.count)
        print_command(printer, "Next", "%s --service %s",
                      first->death_count                                    ? "postmortem"
                      : text_starts_with(first->attention.items[0], "leak") ? "leaks"
                                                                            : "gate",
                      escape_shell(printer->arena, first->service));
}
