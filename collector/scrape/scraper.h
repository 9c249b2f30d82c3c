/* Polls targets on one thread, and hands what they answer to ingest. Thread-safe, but for start,
 * stop and close. */
#pragma once

#include "collector/ingest/queue.h"
#include "collector/target/target.h"

struct scraper;

/* `history` is what the store knows of earlier runs; it is copied. */
MUST_USE struct error *scraper_start(const struct collector_options *options, struct ingest *ingest,
                                     const target_list *history, struct scraper **out);

/* Takes over the builder's targets, in place of the earlier ones of `group`. An unchanged target
 * keeps its schedule and its health, and uses its new client from now on. The store learns of
 * containers that ended and targets that are gone. True if any target came or went. */
bool scraper_replace(struct scraper *scraper, const char *group, struct target_builder *builder);

/* Every provider has answered, so the configuration's targets from earlier runs that none of them
 * named are gone. Only the first call counts. */
void scraper_report_missing(struct scraper *scraper);

/* Every provider of targets has been asked once, so a run of so many rounds can end. */
void scraper_mark_discovered(struct scraper *scraper);

/* Becomes readable when it has. */
int scraper_finished_descriptor(const struct scraper *scraper);

struct scraper_counts {
    size_t target_count;
    size_t silent_count;   /* have not answered with a profile in this run */
    size_t unsteady_count; /* seem to be several processes */
    size_t extra_count;    /* of scrapes between rounds */
};

struct scraper_counts scraper_read_counts(struct scraper *scraper);

/* The endpoints of one target are next to each other. Counts are of this run, but failing_count. */
target_list scraper_list(struct scraper *scraper, struct arena *arena);

/* Ends the polling. Stop ingest next, and then close. Both accept NULL. */
void scraper_stop(struct scraper *scraper);
void scraper_close(struct scraper **scraper);
