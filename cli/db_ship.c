#include "cli/db_ship.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

/* Without `own`, all destinations; with it, the others. */
static struct error *destinations_describe(struct store *store, const char *own, struct buffer *out)
{
    SCOPED(arena_release) struct arena arena = {0};
    destination_list destinations;
    TRY(store_list_destinations(store, &arena, &destinations));
    for (size_t i = 0; i < destinations.count; i++) {
        const struct destination_info *next = &destinations.items[i];
        if (text_equal(next->name, own))
            continue;
        buffer_printf(out, "%s lacks %zu snapshot%s, and ", text_printable(&arena, next->name),
                      next->waiting_count, text_plural(next->waiting_count));
        if (next->complete_unix_ns)
            buffer_printf(out, "last had all at %s.\n", time_format(next->complete_unix_ns).text);
        else
            buffer_add_text(out, "has never had all.\n");
    }
    return NULL;
}

struct error *db_ship(struct store *store, const struct shipping_options *options,
                      struct buffer *report)
{
    struct ship_options ship;
    TRY(ship_options_of(options, &ship));
    if (options->forgotten_url)
        TRY(store_forget_destination(store, options->forgotten_url));
    if (!ship.url) {
        TRY(destinations_describe(store, NULL, report));
        if (!report->size && !options->forgotten_url)
            return error_new(ERROR_USAGE, "db ship needs --to clickhouse://HOST:PORT/DATABASE");
        return NULL;
    }
    SCOPED(shipper_close) struct shipper *shipper = NULL;
    TRY(shipper_open(store, &ship, &shipper));
    struct ship_progress progress = {0};
    while (!progress.is_done) {
        TRY(shipper_step(shipper, 0, &progress));
        log_progress("shipping", progress.snapshot_count,
                     progress.snapshot_count + progress.waiting_count);
    }
    SCOPED(arena_release) struct arena arena = {0};
    buffer_printf(report, "Shipped %zu snapshot%s. %s is up to date.\n", progress.snapshot_count,
                  text_plural(progress.snapshot_count),
                  text_printable(&arena, shipper_destination(shipper)));
    return destinations_describe(store, shipper_destination(shipper), report);
}
