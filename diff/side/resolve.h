/* From the text of a stored side to ranges of the store. */
#pragma once

#include "diff/side/selector.h"
#include "diff/side/side.h"

struct resolved_side {
    const char *description;
    const char *lasting_selector;  /* as in struct side_summary, without the service */
    const char *service, *release; /* release is NULL unless the side is one */
    const struct selector *selector;
    bool means_now;    /* as in struct side */
    range_list ranges; /* at least one; of every kind, unless one was asked for */
};

/* All series of the service that was listed last. With many pods, listing them costs more than the
 * rest of a report. It serves one read of one store, and {0} is empty. */
struct series_cache {
    const char *service;
    series_list series;
};

/* Makes it hold that service. */
MUST_USE struct error *series_cache_fill(struct series_cache *cache, struct store *store,
                                         struct arena *arena, const char *service);

struct resolve_context {
    struct store *store;
    const char *service;        /* --service; or NULL */
    const char *likely_service; /* another side's, to choose among several; or NULL */
    const struct diff_options *options;
    bool keeps_one_kind;        /* only ranges of options->kind, if that is set */
    struct series_cache *cache; /* or NULL */
};

/* Fails with ERROR_NOT_FOUND and what there is to choose from, or ERROR_USAGE. */
MUST_USE struct error *resolve_side(struct arena *arena, const struct resolve_context *context,
                                    const char *text, struct resolved_side *out);

/* The release that a text names in each service that has one, or in the service that is asked for.
 * Fails as resolve_side() does; after ERROR_NOT_FOUND, *selector is still the text taken apart. */
MUST_USE struct error *resolve_releases(struct arena *arena, const struct resolve_context *context,
                                        const char *text, struct selector *selector,
                                        release_list *out);

/* Whether the text could be one end of a window. */
bool resolve_is_time(const char *text);
