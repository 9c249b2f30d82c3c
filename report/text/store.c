/* What is stored, and how collection is going. */
#include "report/text/parts.h"

static void print_nothing_found(struct printer *printer, const char *what)
{
    print_paragraph(printer, "No %s found.", what);
    print_first_step(printer);
}

void print_services(struct printer *printer, const service_list *services)
{
    static const struct column columns[] = {
        {"Service", .kind = COLUMN_NAME},
        {"Releases", .kind = COLUMN_NUMBER},
        {"Processes", .kind = COLUMN_NUMBER},
        {"Snapshots", .kind = COLUMN_NUMBER},
        {"First seen (UTC)", COLUMN_TEXT, .is_extra = true},
        {"Last seen (UTC)", .kind = COLUMN_TEXT},
    };
    struct table table = TABLE(printer, columns);
    for (size_t i = 0; i < services->count; i++) {
        const struct service_info *service = &services->items[i];
        table_add_row(&table);
        table_add(&table, service->name);
        table_add_count(&table, service->release_count);
        table_add_count(&table, service->process_count);
        table_add_count(&table, service->snapshot_count);
        table_add(&table, wording_time(service->first_unix_ns).text);
        table_add(&table, wording_time(service->last_unix_ns).text);
    }
    table_print(&table);
    if (!services->count)
        print_nothing_found(printer, "services");
}

void print_releases(struct printer *printer, const release_list *releases)
{
    static const struct column columns[] = {
        {"Service", .kind = COLUMN_NAME},
        {"Release", .kind = COLUMN_NAME},
        {"Named by", COLUMN_TEXT, .is_extra = true},
        {"Processes", .kind = COLUMN_NUMBER},
        {"Snapshots", .kind = COLUMN_NUMBER},
        {"First seen (UTC)", .kind = COLUMN_TEXT},
        {"Last seen (UTC)", COLUMN_TEXT, .is_extra = true},
    };
    struct table table = TABLE(printer, columns);
    for (size_t i = 0; i < releases->count; i++) {
        const struct release_info *release = &releases->items[i];
        table_add_row(&table);
        table_add(&table, release->service);
        table_add(&table, release->name);
        table_add(&table, release_source_name(release->source));
        table_add_count(&table, release->process_count);
        table_add_count(&table, release->snapshot_count);
        table_add(&table, wording_time(release->first_unix_ns).text);
        table_add(&table, wording_time(release->last_unix_ns).text);
    }
    table_print(&table);
    if (!releases->count)
        print_nothing_found(printer, "releases");
}

void print_snapshots(struct printer *printer, const snapshot_list *snapshots)
{
    static const struct column columns[] = {
        {"ID", .kind = COLUMN_NUMBER},
        {"Time (UTC)", .kind = COLUMN_TEXT},
        {"Service", .kind = COLUMN_NAME},
        {"Release", .kind = COLUMN_NAME},
        {"Instance", .kind = COLUMN_NAME},
        {"Process", COLUMN_NUMBER, .is_extra = true},
        {"Kind", .kind = COLUMN_TEXT},
        {"Total", .kind = COLUMN_NUMBER},
        {"Marks", COLUMN_TEXT, .is_extra = true},
    };
    static const char *const marks[] = {"", "stale", "pinned", "stale, pinned"};
    struct table table = TABLE(printer, columns);
    for (size_t i = 0; i < snapshots->count; i++) {
        const struct snapshot_info *snapshot = &snapshots->items[i];
        table_add_row(&table);
        table_add_count(&table, (size_t)snapshot->id);
        table_add(&table, wording_time(snapshot->time_unix_ns).text);
        table_add(&table, snapshot->service);
        table_add(&table, snapshot->release);
        table_add(&table, snapshot->instance);
        table_add_count(&table, (size_t)snapshot->process);
        table_add(&table, snapshot->kind);
        table_add(&table, wording_value((double)snapshot->total, snapshot->unit).text);
        table_add_toned(&table, TONE_FAINT, marks[snapshot->is_stale + 2 * snapshot->is_pinned]);
    }
    table_print(&table);
    if (!snapshots->count)
        print_nothing_found(printer, "snapshots");
}

static const char *age_text(struct arena *arena, int64_t unix_ns, int64_t now_unix_ns)
{
    if (!unix_ns)
        return "never";
    int64_t age_ns = MAX(now_unix_ns - unix_ns, 0);
    return arena_printf(arena, "%s ago", duration_format(age_ns - age_ns % SECOND_NS).text);
}

static void add_state(struct table *table, enum health state)
{
    static const enum tone tones[] = {
        [HEALTH_OK] = TONE_GOOD, [HEALTH_FAILING] = TONE_BAD, [HEALTH_IDLE] = TONE_PLAIN};
    table_add_toned(table, tones[state], state == HEALTH_FAILING ? "FAILING" : health_name(state));
}

/* Where pods come and go, most of the targets that were ever polled are long gone. */
static void print_targets(struct printer *printer, const struct status_result *status)
{
    static const struct column columns[] = {
        {"State", .kind = COLUMN_TEXT},        {"Service", .kind = COLUMN_NAME},
        {"Instance", .kind = COLUMN_NAME},     {"Kind", .kind = COLUMN_TEXT},
        {"Last success", .kind = COLUMN_TEXT}, {"Scrapes", .kind = COLUMN_NUMBER},
        {"Errors", .kind = COLUMN_NUMBER},     {"Last error", COLUMN_TEXT, .is_aside = true},
    };
    struct arena *arena = printer->arena;
    struct table table = TABLE(printer, columns);
    const enum health *states = status_judge_targets(arena, status);
    size_t gone_count = 0;
    for (size_t i = 0; i < status->targets.count; i++) {
        const struct target_info *target = &status->targets.items[i];
        if (states[i] == HEALTH_GONE) {
            gone_count++;
            continue;
        }
        table_add_row(&table);
        add_state(&table, states[i]);
        table_add(&table, target->service);
        table_add(&table, target->instance);
        table_add(&table, target->kind);
        table_add(&table, age_text(arena, target->last_success_unix_ns, status->now_unix_ns));
        table_add_count(&table, target->success_count + target->error_count);
        table_add_count(&table, target->error_count);
        if (target->last_error)
            table_add(&table,
                      arena_printf(arena, "%s: %s",
                                   age_text(arena, target->last_error_unix_ns, status->now_unix_ns),
                                   target->last_error));
    }
    print_heading(printer, "Targets");
    table_print(&table);
    if (gone_count)
        print_paragraph(printer, "No longer polled: %zu more, which --format json lists.",
                        gone_count);
    if (!status->targets.count)
        print_command(printer, "Nothing has been scraped. To start", "collect http://HOST:6060");
}

static void print_gaps(struct printer *printer, const gap_list *gaps)
{
    static const struct column columns[] = {
        {"From (UTC)", .kind = COLUMN_TEXT},      {"For", .kind = COLUMN_NUMBER},
        {"Scrapes", .kind = COLUMN_NUMBER},       {"Service", .kind = COLUMN_NAME},
        {"Instance", .kind = COLUMN_NAME},        {"Kind", .kind = COLUMN_TEXT},
        {"Cause", COLUMN_TEXT, .is_aside = true},
    };
    struct table table = TABLE(printer, columns);
    for (size_t i = 0; i < gaps->count; i++) {
        const struct gap_info *gap = &gaps->items[i];
        table_add_row(&table);
        table_add(&table, wording_time(gap->first_unix_ns).text);
        table_add(&table, duration_format(gap->last_unix_ns - gap->first_unix_ns).text);
        table_add_count(&table, gap->scrape_count);
        table_add(&table, gap->service);
        table_add(&table, gap->instance);
        table_add(&table, gap->kind);
        table_add(&table, gap->cause);
    }
    if (gaps->count)
        print_heading(printer, "Latest gaps");
    table_print(&table);
}

void print_status(struct printer *printer, const struct status_result *status)
{
    print_headline(printer, TONE_STRONG, "Store",
                   arena_printf(printer->arena, " %s: %s, format %lld.", status->store.location,
                                value_format((double)status->store.size_bytes, "bytes").text,
                                (long long)status->store.format_version));
    if (status->services.count) {
        print_heading(printer, "Services");
        print_services(printer, &status->services);
    }
    print_targets(printer, status);
    print_gaps(printer, &status->gaps);
    if (status->pinned.count) {
        print_heading(printer, "Last snapshots of processes that ended");
        print_snapshots(printer, &status->pinned);
        const struct snapshot_info *heap = NULL;
        for (size_t i = 0; i < status->pinned.count; i++)
            heap =
                text_equal(status->pinned.items[i].kind, "heap") ? &status->pinned.items[i] : heap;
        if (heap)
            print_command(printer, "To see what one held", "top snap:%lld", (long long)heap->id);
        print_command(printer, "To see which of them died, and why", "postmortem");
    }
}
