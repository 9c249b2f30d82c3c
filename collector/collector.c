#include "base/curl.h"
#include "base/log.h"
#include "base/text.h"
#include "collector/collector_private.h"
#include "collector/config/http_client.h"

struct error *collector_build_urls(struct target_builder *builder)
{
    const struct collector_options *options = builder->options;
    const struct job *job = builder->job;
    if (options->is_once && options->round_count > 1)
        return error_new(ERROR_USAGE, "give either --once or --count");
    if (job->release.page.path && job->release.metric)
        return error_new(ERROR_USAGE, "give either --release-path or --release-metric");
    if (job->release.field && !job->release.page.path && !job->release.metric)
        return error_new(ERROR_USAGE, "--release-field needs --release-path or --release-metric");
    if (job->release.metric && !job->reads_gauges)
        return error_new(ERROR_USAGE, "--release-metric is read with the gauges, which are off");
    TRY(client_check(&job->client));
    return target_builder_add_urls(builder);
}

static struct error *start_scraper(const char *location, struct collector *collector)
{
    SCOPED(arena_release) struct arena scratch = {0};
    SCOPED(store_close) struct store *store = NULL;
    target_list history = {0};
    TRY(store_open(location, STORE_READ, &store));
    TRY(store_list_targets(store, &scratch, &history));
    TRY(scraper_start(collector->options, collector->ingest, &history, &collector->scraper));
    collector->manager = discovery_manager_open(collector->options, collector->scraper, &history);
    return NULL;
}

struct error *collector_start(const char *location, const struct collector_options *options,
                              struct collector **out)
{
    SCOPED(collector_stop) struct collector *collector = memory_allocate(sizeof *collector);
    collector->options = options;
    collector->url_job = job_from_options(options);

    /* Whatever can be wrong with the request comes before a store is made. */
    SCOPED(target_builder_release) struct target_builder urls = {options, &collector->url_job};
    SCOPED(config_free) struct config *config = NULL;
    TRY(collector_build_urls(&urls));
    if (options->config_path)
        TRY(config_load(options->config_path, &config));
    if (config || urls.targets.count)
        TRY(curl_load());

    TRY(ingest_start(location, &options->ingest, &collector->ingest));
    TRY(start_scraper(location, collector));
    if (!collector_round_count(options) && (config || urls.targets.count))
        log_event(LOG_LEVEL_INFO, "collecting", "store", location, "config", options->config_path,
                  "targets", config ? NULL : arena_printf(&urls.arena, "%zu", urls.targets.count),
                  NULL);
    scraper_replace(collector->scraper, collector->url_job.name, &urls);
    if (config) {
        discovery_manager_configure(collector->manager, config);
    } else {
        scraper_report_missing(collector->scraper);
        scraper_mark_discovered(collector->scraper);
    }
    config = NULL;
    *out = collector;
    collector = NULL;
    return NULL;
}

struct error *collector_reload(struct collector *collector)
{
    if (!collector->options->config_path)
        return error_new(ERROR_USAGE, "there is no --config to read again");
    struct config *config;
    struct error *error = config_load(collector->options->config_path, &config);
    collector->has_reload_failed = error != NULL;
    if (!error)
        discovery_manager_configure(collector->manager, config);
    return error;
}

struct ingest *collector_ingest(struct collector *collector)
{
    return collector->ingest;
}

int collector_finished_descriptor(const struct collector *collector)
{
    return scraper_finished_descriptor(collector->scraper);
}

struct error *collector_conclude(struct collector *collector, struct collector_summary *out)
{
    discovery_manager_stop(collector->manager);
    ingest_settle(collector->ingest);
    struct scraper_counts scraped = scraper_read_counts(collector->scraper);
    struct ingest_counts ingested = ingest_read_counts(collector->ingest);
    *out = (struct collector_summary){.target_count = scraped.target_count,
                                      .silent_count = scraped.silent_count,
                                      .stored_count = (size_t)ingested.stored_count,
                                      .has_discovery_failed =
                                          discovery_manager_count_failing(collector->manager) > 0};
    if (ingested.lost_count || ingested.is_store_failing)
        return error_new(ERROR_IO, "the store could not be written; %zu profile%s lost",
                         (size_t)ingested.lost_count, ingested.lost_count == 1 ? " was" : "s were");
    return NULL;
}

target_list collector_list_targets(struct collector *collector, struct arena *arena)
{
    return scraper_list(collector->scraper, arena);
}

struct error *collector_scrape_now(struct collector *collector, struct arena *arena,
                                   const struct demand_request *request, struct demand_result *out)
{
    return scraper_scrape_now(collector->scraper, arena, request, out);
}

void collector_stop(struct collector **collector)
{
    struct collector *stopping = *collector;
    if (!stopping)
        return;
    discovery_manager_stop(stopping->manager);
    scraper_stop(stopping->scraper);
    ingest_stop(&stopping->ingest);
    scraper_close(&stopping->scraper);
    discovery_manager_close(&stopping->manager);
    free(stopping);
    *collector = NULL;
}
