#include "collector/discovery.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "collector/roster.h"
#include "collector/worker.h"

struct job_state {
    struct roster roster;
    bool has_bad_target;
};

/* The thread owns all of this while it runs, so a reload stops it and starts it again. */
struct discovery {
    struct worker worker;
    const struct collector_options *options;
    struct scraper *scraper;
    struct config *config;
    struct job_state *jobs; /* one for each of the configuration's */
    size_t job_count;
    atomic_size_t failing_count;
};

struct discovery *discovery_open(const struct collector_options *options, struct scraper *scraper)
{
    struct discovery *discovery = memory_allocate(sizeof *discovery);
    worker_init(&discovery->worker);
    discovery->options = options;
    discovery->scraper = scraper;
    return discovery;
}

static bool is_endless(const struct discovery *discovery)
{
    return !collector_round_count(discovery->options);
}

static void publish(struct discovery *discovery, struct job_state *state)
{
    const struct job *job = state->roster.job;
    SCOPED(target_builder_release) struct target_builder builder = {discovery->options, job};
    SCOPED(error_release) struct error *error = roster_build(&state->roster, &builder);
    if (error && !state->has_bad_target)
        log_event(LOG_LEVEL_WARN, "a target is left out", "job", job->name, "error", error->message,
                  NULL);
    state->has_bad_target = error != NULL;
    const char *count = arena_printf(&builder.arena, "%zu", builder.targets.count);
    if (scraper_replace(discovery->scraper, job->name, &builder.targets) && is_endless(discovery))
        log_event(LOG_LEVEL_INFO, "targets changed", "job", job->name, "targets", count, NULL);
}

/* Asks the sources that are due. True if any address changed. */
static bool refresh_job(struct discovery *discovery, struct roster *roster, bool is_local_only,
                        int64_t *next_due_ns)
{
    bool has_changed = false;
    for (size_t i = 0; i < roster->job->sources.count; i++) {
        if (roster_due_ns(roster, i) <= clock_monotonic_ns() &&
            (!is_local_only || roster->job->sources.items[i].type->is_local))
            has_changed |=
                roster_refresh(roster, i, is_local_only ? NULL : &discovery->worker.is_stopping);
        *next_due_ns = MIN(*next_due_ns, roster_due_ns(roster, i));
    }
    return has_changed;
}

static void *discovery_run(void *context)
{
    struct discovery *discovery = context;
    int64_t next_due_ns;
    do {
        next_due_ns = NEVER;
        size_t failing_count = 0;
        for (size_t i = 0; i < discovery->job_count; i++) {
            struct job_state *state = &discovery->jobs[i];
            if (refresh_job(discovery, &state->roster, false, &next_due_ns))
                publish(discovery, state);
            failing_count += roster_count_failing(&state->roster) + state->has_bad_target;
        }
        discovery->failing_count = failing_count;
        scraper_mark_discovered(discovery->scraper);
    } while (worker_sleep(&discovery->worker, next_due_ns));
    return NULL;
}

static struct job_state *find_job(const struct discovery *discovery, const char *name)
{
    for (size_t i = 0; i < discovery->job_count; i++)
        if (text_equal(discovery->jobs[i].roster.job->name, name))
            return &discovery->jobs[i];
    return NULL;
}

static void release_jobs(struct discovery *discovery)
{
    for (size_t i = 0; i < discovery->job_count; i++)
        roster_release(&discovery->jobs[i].roster);
    free(discovery->jobs);
    config_free(&discovery->config);
}

void discovery_configure(struct discovery *discovery, struct config *config)
{
    worker_stop(&discovery->worker);
    struct discovery earlier = {
        .config = discovery->config, .jobs = discovery->jobs, .job_count = discovery->job_count};
    discovery->config = config;
    discovery->job_count = config->jobs.count;
    discovery->jobs = memory_allocate((config->jobs.count + 1) * sizeof *discovery->jobs);
    for (size_t i = 0; i < config->jobs.count; i++) {
        struct job_state *state = &discovery->jobs[i];
        struct job_state *namesake = find_job(&earlier, config->jobs.items[i].name);
        roster_init(&state->roster, &config->jobs.items[i]);
        if (namesake)
            roster_inherit(&state->roster, &namesake->roster);
        refresh_job(discovery, &state->roster, true, &(int64_t){NEVER});
        publish(discovery, state);
    }
    for (size_t i = 0; i < earlier.job_count; i++) {
        const char *name = earlier.jobs[i].roster.job->name;
        if (!find_job(discovery, name))
            scraper_replace(discovery->scraper, name, &(target_vector){0});
    }
    release_jobs(&earlier);
    worker_start(&discovery->worker, "discovery", discovery_run, discovery);
}

size_t discovery_count_failing(struct discovery *discovery)
{
    return discovery->failing_count;
}

void discovery_stop(struct discovery *discovery)
{
    if (discovery)
        worker_stop(&discovery->worker);
}

void discovery_close(struct discovery **discovery)
{
    if (*discovery)
        release_jobs(*discovery);
    free(*discovery);
    *discovery = NULL;
}
