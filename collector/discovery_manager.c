/* Asking a provider blocks, so each job whose targets can change has a thread. That thread owns the
 * job's state while it runs, so a reload stops them all and starts new ones. */
#include "collector/discovery_manager.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/worker.h"
#include "collector/target/target_groups.h"

struct job_state {
    struct worker worker;
    struct discovery_manager *manager;
    struct target_groups target_groups;
    bool has_bad_target, is_answered;
    size_t failing_count; /* its share of the discovery's */
};

struct job_states {
    struct config *config;
    struct job_state *items; /* one for each job of the configuration */
    size_t count;
};

struct discovery_manager {
    const struct collector_options *options;
    struct scraper *scraper;
    struct job_states jobs;
    struct component_names components;
    atomic_size_t unasked_count; /* jobs that have yet to ask each of their providers */
    atomic_size_t failing_count;
    atomic_size_t unanswered_count; /* jobs whose providers have never all answered */
};

struct discovery_manager *discovery_manager_open(const struct collector_options *options,
                                                 struct scraper *scraper,
                                                 const target_list *history)
{
    struct discovery_manager *manager = memory_allocate(sizeof *manager);
    manager->options = options;
    manager->scraper = scraper;
    manager->components = (struct component_names){PTHREAD_MUTEX_INITIALIZER};
    component_names_resume(&manager->components, history);
    return manager;
}

static void publish(struct job_state *state)
{
    struct discovery_manager *manager = state->manager;
    const struct job *job = state->target_groups.job;
    SCOPED(target_builder_release)
    struct target_builder builder = {manager->options, job, &manager->components};
    SCOPED(error_release)
    struct error *error = target_groups_build(&state->target_groups, &builder);
    if (error && !state->has_bad_target)
        log_event(LOG_LEVEL_WARN, "a target is left out", "job", job->name, "error", error->message,
                  NULL);
    state->has_bad_target = error != NULL;
    const char *count = arena_printf(&builder.arena, "%zu", builder.targets.count);
    if (scraper_replace(manager->scraper, job->name, &builder) &&
        !collector_round_count(manager->options))
        log_event(LOG_LEVEL_INFO, "targets changed", "job", job->name, "targets", count, NULL);
}

static void note_answered(struct discovery_manager *manager)
{
    if (--manager->unanswered_count == 0)
        scraper_report_missing(manager->scraper);
}

/* Asks the providers that are due. The first time, it leaves out those that need the network. */
static void refresh(struct job_state *state, bool is_first)
{
    struct target_groups *target_groups = &state->target_groups;
    bool has_changed = false, has_asked_all = true;
    for (size_t i = 0; i < target_groups->job->providers.count; i++) {
        if (is_first && !target_groups->job->providers.items[i].type->is_local)
            has_asked_all = false;
        else if (target_groups_due_ns(target_groups, i) <= clock_monotonic_ns())
            has_changed |= target_groups_refresh(target_groups, i, &state->worker.is_stopping);
    }
    if (has_changed || is_first)
        publish(state);
    size_t failing_count = target_groups_count_failing(target_groups) + state->has_bad_target;
    state->manager->failing_count += failing_count - state->failing_count;
    state->failing_count = failing_count;
    if (!state->is_answered && has_asked_all && !target_groups_count_failing(target_groups) &&
        !state->worker.is_stopping) {
        state->is_answered = true;
        note_answered(state->manager);
    }
}

static int64_t next_due_ns(const struct target_groups *target_groups)
{
    int64_t due_ns = NEVER;
    for (size_t i = 0; i < target_groups->job->providers.count; i++)
        due_ns = MIN(due_ns, target_groups_due_ns(target_groups, i));
    return due_ns;
}

static void note_asked(struct discovery_manager *manager)
{
    if (--manager->unasked_count == 0)
        scraper_mark_discovered(manager->scraper);
}

/* A run of so many rounds polls the targets that there were at its start. */
static void *job_run(void *context)
{
    struct job_state *state = context;
    refresh(state, false);
    if (!state->worker.is_stopping)
        note_asked(state->manager);
    while (!collector_round_count(state->manager->options) &&
           worker_sleep(&state->worker, next_due_ns(&state->target_groups)))
        refresh(state, false);
    return NULL;
}

static struct job_state *find_job(const struct job_states *jobs, const char *name)
{
    for (size_t i = 0; i < jobs->count; i++)
        if (text_equal(jobs->items[i].target_groups.job->name, name))
            return &jobs->items[i];
    return NULL;
}

static void job_start(struct discovery_manager *manager, const struct job *job,
                      const struct job_states *earlier, struct job_state *state)
{
    state->manager = manager;
    worker_init(&state->worker);
    target_groups_init(&state->target_groups, job);
    struct job_state *namesake = find_job(earlier, job->name);
    if (namesake)
        target_groups_inherit(&state->target_groups, &namesake->target_groups);
    SCOPED(arena_release) struct arena scratch = {0};
    text_vector missing = providers_find_missing(&scratch, &job->providers);
    for (size_t i = 0; i < missing.count; i++)
        log_event(LOG_LEVEL_WARN, "no such target file", "job", job->name, "file", missing.items[i],
                  NULL);
    refresh(state, true);
    if (next_due_ns(&state->target_groups) == NEVER)
        return;
    manager->unasked_count++;
    worker_start(&state->worker, "discovery", job_run, state);
}

static void jobs_release(struct job_states *jobs)
{
    for (size_t i = 0; i < jobs->count; i++)
        target_groups_release(&jobs->items[i].target_groups);
    free(jobs->items);
    config_free(&jobs->config);
}

void discovery_manager_configure(struct discovery_manager *manager, struct config *config)
{
    oauth_start(&config->grants);
    discovery_manager_stop(manager);
    SCOPED(jobs_release) struct job_states earlier = manager->jobs;
    struct job_states *jobs = &manager->jobs;
    *jobs = (struct job_states){.config = config,
                                .items =
                                    memory_allocate((config->jobs.count + 1) * sizeof *jobs->items),
                                .count = config->jobs.count};
    manager->failing_count = 0;
    manager->unasked_count = 1; /* for this function, until every job has started */
    manager->unanswered_count = jobs->count + 1;
    for (size_t i = 0; i < jobs->count; i++)
        job_start(manager, &config->jobs.items[i], &earlier, &jobs->items[i]);
    for (size_t i = 0; i < earlier.count; i++) {
        const char *name = earlier.items[i].target_groups.job->name;
        if (!find_job(jobs, name))
            scraper_replace(manager->scraper, name, &(struct target_builder){0});
    }
    note_answered(manager);
    note_asked(manager);
}

size_t discovery_manager_count_failing(struct discovery_manager *manager)
{
    return manager->failing_count;
}

void discovery_manager_stop(struct discovery_manager *manager)
{
    if (!manager)
        return;
    /* A request takes a moment to notice, so all are told before any is waited for. */
    for (size_t i = 0; i < manager->jobs.count; i++)
        manager->jobs.items[i].worker.is_stopping = true;
    for (size_t i = 0; i < manager->jobs.count; i++)
        worker_stop(&manager->jobs.items[i].worker);
}

void discovery_manager_close(struct discovery_manager **manager)
{
    if (*manager) {
        jobs_release(&(*manager)->jobs);
        component_names_release(&(*manager)->components);
    }
    free(*manager);
    *manager = NULL;
}
