/* Asking a source blocks, so each job whose targets can change has a thread. That thread owns the
 * job's state while it runs, so a reload stops them all and starts new ones. */
#include "collector/discovery_manager.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/worker.h"
#include "collector/target/target_groups.h"

struct job_state {
    struct worker worker;
    struct discovery *discovery;
    struct roster roster;
    bool has_bad_target;
    size_t failing_count; /* its share of the discovery's */
};

struct job_states {
    struct config *config;
    struct job_state *items; /* one for each job of the configuration */
    size_t count;
};

struct discovery {
    const struct collector_options *options;
    struct scraper *scraper;
    struct job_states jobs;
    atomic_size_t unasked_count; /* jobs that have yet to ask each of their sources */
    atomic_size_t failing_count;
};

struct discovery *discovery_open(const struct collector_options *options, struct scraper *scraper)
{
    struct discovery *discovery = memory_allocate(sizeof *discovery);
    discovery->options = options;
    discovery->scraper = scraper;
    return discovery;
}

static void publish(struct job_state *state)
{
    const struct discovery *discovery = state->discovery;
    const struct job *job = state->roster.job;
    SCOPED(target_builder_release) struct target_builder builder = {discovery->options, job};
    SCOPED(error_release) struct error *error = roster_build(&state->roster, &builder);
    if (error && !state->has_bad_target)
        log_event(LOG_LEVEL_WARN, "a target is left out", "job", job->name, "error", error->message,
                  NULL);
    state->has_bad_target = error != NULL;
    const char *count = arena_printf(&builder.arena, "%zu", builder.targets.count);
    if (scraper_replace(discovery->scraper, job->name, &builder.targets) &&
        !collector_round_count(discovery->options))
        log_event(LOG_LEVEL_INFO, "targets changed", "job", job->name, "targets", count, NULL);
}

/* Asks the sources that are due. The first time, it leaves out those that need the network. */
static void refresh(struct job_state *state, bool is_first)
{
    struct roster *roster = &state->roster;
    bool has_changed = false;
    for (size_t i = 0; i < roster->job->sources.count; i++)
        if (roster_due_ns(roster, i) <= clock_monotonic_ns() &&
            (!is_first || roster->job->sources.items[i].type->is_local))
            has_changed |= roster_refresh(roster, i, &state->worker.is_stopping);
    if (has_changed || is_first)
        publish(state);
    size_t failing_count = roster_count_failing(roster) + state->has_bad_target;
    state->discovery->failing_count += failing_count - state->failing_count;
    state->failing_count = failing_count;
}

static int64_t next_due_ns(const struct roster *roster)
{
    int64_t due_ns = NEVER;
    for (size_t i = 0; i < roster->job->sources.count; i++)
        due_ns = MIN(due_ns, roster_due_ns(roster, i));
    return due_ns;
}

static void note_asked(struct discovery *discovery)
{
    if (--discovery->unasked_count == 0)
        scraper_mark_discovered(discovery->scraper);
}

/* A run of so many rounds polls the targets that there were at its start. */
static void *job_run(void *context)
{
    struct job_state *state = context;
    refresh(state, false);
    if (!state->worker.is_stopping)
        note_asked(state->discovery);
    while (!collector_round_count(state->discovery->options) &&
           worker_sleep(&state->worker, next_due_ns(&state->roster)))
        refresh(state, false);
    return NULL;
}

static struct job_state *find_job(const struct job_states *jobs, const char *name)
{
    for (size_t i = 0; i < jobs->count; i++)
        if (text_equal(jobs->items[i].roster.job->name, name))
            return &jobs->items[i];
    return NULL;
}

static void job_start(struct discovery *discovery, const struct job *job,
                      const struct job_states *earlier, struct job_state *state)
{
    state->discovery = discovery;
    worker_init(&state->worker);
    roster_init(&state->roster, job);
    struct job_state *namesake = find_job(earlier, job->name);
    if (namesake)
        roster_inherit(&state->roster, &namesake->roster);
    refresh(state, true);
    if (next_due_ns(&state->roster) == NEVER)
        return;
    discovery->unasked_count++;
    worker_start(&state->worker, "discovery", job_run, state);
}

static void jobs_release(struct job_states *jobs)
{
    for (size_t i = 0; i < jobs->count; i++)
        roster_release(&jobs->items[i].roster);
    free(jobs->items);
    config_free(&jobs->config);
}

void discovery_configure(struct discovery *discovery, struct config *config)
{
    oauth_start(&config->grants);
    discovery_stop(discovery);
    SCOPED(jobs_release) struct job_states earlier = discovery->jobs;
    struct job_states *jobs = &discovery->jobs;
    *jobs = (struct job_states){.config = config,
                                .items =
                                    memory_allocate((config->jobs.count + 1) * sizeof *jobs->items),
                                .count = config->jobs.count};
    discovery->failing_count = 0;
    discovery->unasked_count = 1; /* for this function, until every job has started */
    for (size_t i = 0; i < jobs->count; i++)
        job_start(discovery, &config->jobs.items[i], &earlier, &jobs->items[i]);
    for (size_t i = 0; i < earlier.count; i++) {
        const char *name = earlier.items[i].roster.job->name;
        if (!find_job(jobs, name))
            scraper_replace(discovery->scraper, name, &(target_vector){0});
    }
    note_asked(discovery);
}

size_t discovery_count_failing(struct discovery *discovery)
{
    return discovery->failing_count;
}

void discovery_stop(struct discovery *discovery)
{
    if (!discovery)
        return;
    /* A request takes a moment to notice, so all are told before any is waited for. */
    for (size_t i = 0; i < discovery->jobs.count; i++)
        discovery->jobs.items[i].worker.is_stopping = true;
    for (size_t i = 0; i < discovery->jobs.count; i++)
        worker_stop(&discovery->jobs.items[i].worker);
}

void discovery_close(struct discovery **discovery)
{
    if (*discovery)
        jobs_release(&(*discovery)->jobs);
    free(*discovery);
    *discovery = NULL;
}
