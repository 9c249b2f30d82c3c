/* The collector's own metrics. The instance is the label `target`, since Prometheus gives
 * `instance` to the collector itself. */
#include "base/prometheus_text.h"
#include "base/units.h"
#include "collector/collector_private.h"

#include <math.h>

static double read_up(const struct target_info *info)
{
    return info->success_count || info->error_count ? !info->failing_count : NAN;
}

static double read_last_success(const struct target_info *info)
{
    return floor((double)info->last_success_unix_ns / (double)SECOND_NS);
}

static double read_scrapes(const struct target_info *info)
{
    return (double)(info->success_count + info->error_count);
}

static double read_errors(const struct target_info *info)
{
    return (double)info->error_count;
}

static void write_endpoints(const target_list *endpoints, struct buffer *out)
{
    static const struct {
        const char *name;
        double (*read)(const struct target_info *info);
        const char *help;
    } families[] = {
        {"target_up", read_up, "Whether the last scrape gave a profile."},
        {"target_last_success_timestamp_seconds", read_last_success,
         "When a scrape last gave a profile, or 0."},
        {"scrapes_total", read_scrapes, "Scrapes, failed ones included."},
        {"scrape_errors_total", read_errors, "Scrapes that gave no profile."},
    };
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        prometheus_add_family(out, families[i].name, families[i].help);
        for (size_t j = 0; j < endpoints->count; j++) {
            const struct target_info *info = &endpoints->items[j];
            const char *const labels[] = {"service", info->service, "target", info->instance,
                                          "kind",    info->kind,    NULL};
            prometheus_add_sample(out, families[i].name, labels, families[i].read(info));
        }
    }
}

void collector_write_metrics(struct collector *collector, struct buffer *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct scraper_counts scraped = scraper_read_counts(collector->scraper);
    struct ingest_counts ingested = ingest_read_counts(collector->ingest);
    const struct {
        const char *name;
        double value;
        const char *help;
    } plain[] = {
        {"targets", (double)scraped.target_count, "Instances that are being polled."},
        {"targets_unsteady", (double)scraped.unsteady_count,
         "Instances that answer for several processes, as a load balancer does."},
        {"extra_scrapes_total", (double)scraped.extra_count,
         "Scrapes between rounds, of processes that climb quickly or near their limit."},
        {"discovery_failing", (double)discovery_manager_count_failing(collector->manager),
         "Files, URLs, names, namespaces and jobs whose targets cannot all be read."},
        {"config_last_reload_successful", !collector->has_reload_failed,
         "Whether the last reload of the configuration succeeded."},
        {"store_size_bytes", (double)ingested.store_bytes,
         "The size of the store, with its write-ahead log."},
        {"store_failing", ingested.is_store_failing, "Whether the last write to the store failed."},
        {"queue_bytes", (double)ingested.queued_bytes, "Profiles that wait to be stored."},
        {"profiles_stored_total", (double)ingested.stored_count, "Profiles scraped or pushed."},
        {"profiles_refused_total", (double)ingested.refused_count,
         "Bodies that were no profile, or too large."},
        {"profiles_lost_total", (double)ingested.lost_count,
         "Profiles dropped because the store could not be written."},
        {"snapshots_thinned_total", (double)ingested.downsampled_count,
         "Snapshots that retention removed by downsampling."},
        {"snapshots_deleted_total", (double)ingested.deleted_count,
         "Snapshots that retention deleted."},
    };
    prometheus_add_family(out, "build_info", "The version of pprof-diff.");
    prometheus_add_sample(out, "build_info",
                          (const char *const[]){"version", PPROF_DIFF_VERSION, NULL}, 1);
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        prometheus_add_family(out, plain[i].name, plain[i].help);
        prometheus_add_sample(out, plain[i].name, NULL, plain[i].value);
    }
    target_list endpoints = scraper_list(collector->scraper, &scratch);
    write_endpoints(&endpoints, out);
}
