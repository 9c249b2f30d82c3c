/* Keeps the scraper's targets in step with the jobs of a configuration. Files are read on the
 * caller's thread first, so their targets never wait for a provider that is down. */
#pragma once

#include "collector/scrape/scraper.h"

struct discovery_manager;

/* `options` and `scraper` must outlive it. It has no jobs yet. */
struct discovery_manager *discovery_manager_open(const struct collector_options *options,
                                                 struct scraper *scraper,
                                                 const target_list *history);

/* Takes over `config`, in place of the one before, once its OAuth 2 grants have had a first
 * answer. For one thread at a time. */
void discovery_manager_configure(struct discovery_manager *manager, struct config *config);

/* The parts of providers that are failing, and the jobs with a target that cannot be made.
 * Thread-safe. */
size_t discovery_manager_count_failing(struct discovery_manager *manager);

/* Stop it before the scraper, and close it after, since targets point into the configuration. Both
 * accept NULL. */
void discovery_manager_stop(struct discovery_manager *manager);
void discovery_manager_close(struct discovery_manager **manager);
