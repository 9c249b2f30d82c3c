#include "diff/select.h"

#include "base/clock.h"
#include "base/text.h"
#include "diff/measure.h"
#include "diff/rollout.h"
#include "diff/selector.h"

#include <inttypes.h>

enum { MOST_LISTED = 30 };

struct picker {
    struct arena *arena;
    const struct select_context *context;
    const char *text;
    struct selector selector;
    const char *service; /* NULL until known */
    struct selection *out;
};

/* The last few of many. */
static const char *list_names(struct arena *arena, const text_vector *names)
{
    size_t skipped = names->count > MOST_LISTED ? names->count - MOST_LISTED : 0;
    const char *list = text_join(arena, names->items + skipped, names->count - skipped, ", ");
    return skipped ? arena_printf(arena, "%s and %zu more", list, skipped) : list;
}

static struct error *nothing_stored(void)
{
    return error_new(
        ERROR_NOT_FOUND,
        "nothing is stored yet; start with 'pprof-diff collect URL' or 'pprof-diff import FILE'");
}

static struct error *list_service_names(struct arena *arena, struct store *store, text_vector *out)
{
    service_list services;
    TRY(store_list_services(store, arena, &services));
    for (size_t i = 0; i < services.count; i++)
        VECTOR_PUSH(arena, out, services.items[i].name);
    return NULL;
}

static bool is_listed(const text_vector *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (text_equal(names->items[i], name))
            return true;
    return false;
}

struct error *select_check_service(struct arena *arena, struct store *store, const char *service)
{
    text_vector names = {0};
    TRY(list_service_names(arena, store, &names));
    if (!names.count)
        return nothing_stored();
    if (is_listed(&names, service))
        return NULL;
    return error_new(ERROR_NOT_FOUND, "unknown service '%s'; the services are %s", service,
                     list_names(arena, &names));
}

struct error *select_unknown_release(struct arena *arena, const char *name,
                                     const release_list *known)
{
    if (!known->count)
        return nothing_stored();
    bool is_one_service =
        text_equal(known->items[0].service, known->items[known->count - 1].service);
    text_vector names = {0};
    for (const struct release_info *release = known->items; release < known->items + known->count;
         release++)
        VECTOR_PUSH(arena, &names,
                    is_one_service ? release->name
                                   : arena_printf(arena, "%s@%s", release->service, release->name));
    return error_new(ERROR_NOT_FOUND, "unknown release '%s'; the releases are %s", name,
                     list_names(arena, &names));
}

static struct error *choose_service(struct picker *picker, const text_vector *candidates)
{
    if (!candidates->count)
        return nothing_stored();
    if (candidates->count > 1 && !is_listed(candidates, picker->context->likely_service))
        return error_new(
            ERROR_USAGE,
            "'%s' could be of several services (%s); write SERVICE@%s or add --service",
            picker->text, list_names(picker->arena, candidates), picker->text);
    picker->service =
        candidates->count > 1 ? picker->context->likely_service : candidates->items[0];
    return NULL;
}

static struct error *need_service(struct picker *picker)
{
    if (picker->service)
        return NULL;
    text_vector names = {0};
    TRY(list_service_names(picker->arena, picker->context->store, &names));
    return choose_service(picker, &names);
}

static struct error *find_series(struct picker *picker, struct store_filter filter,
                                 series_list *out)
{
    filter.service = picker->service;
    filter.kind = picker->context->keeps_one_kind ? picker->context->options->kind : NULL;
    TRY(store_list_series(picker->context->store, picker->arena, &filter, out));
    size_t unmatched_count = out->count, kept = 0;
    for (size_t i = 0; i < out->count; i++)
        if (selector_matches(&picker->selector, &out->items[i]))
            out->items[kept++] = out->items[i];
    out->count = kept;
    if (kept)
        return NULL;
    if (unmatched_count)
        return error_new(ERROR_NOT_FOUND,
                         "no process matches '%s'; the view `labels` and 'pprof-diff list "
                         "snapshots' show what there is",
                         picker->text);
    if (filter.snapshot)
        return error_new(
            ERROR_NOT_FOUND,
            "there is no snapshot %" PRId64 "%s%s; 'pprof-diff list snapshots' shows them",
            filter.snapshot, picker->service ? " of " : "", picker->service ? picker->service : "");
    return error_new(ERROR_NOT_FOUND,
                     "%s has no snapshots in '%s'; 'pprof-diff list releases' shows when it has",
                     picker->service, picker->text);
}

/* "release 3.0.0", but "release-1.4". */
static const char *release_phrase(struct arena *arena, const char *name)
{
    return text_starts_with(name, "release") ? name : arena_printf(arena, "release %s", name);
}

static void take_release(struct picker *picker, const series_list *series, const char *release)
{
    picker->out->spans = spans_of(picker->arena, series, release, 0);
    picker->out->release = release;
    picker->out->description =
        arena_printf(picker->arena, "%s of %s%s", release_phrase(picker->arena, release),
                     picker->service, picker->selector.matchers_text);
}

static struct error *pick_rollout(struct picker *picker, bool is_previous)
{
    series_list series;
    TRY(need_service(picker));
    TRY(find_series(picker, (struct store_filter){0}, &series));
    struct rollout rollout = rollout_find(&series);
    if (is_previous && !rollout.previous)
        return error_new(ERROR_NOT_FOUND,
                         "%s has no previous release, only %s; deploy another, or compare two "
                         "windows such as 2h..1h and 1h..now",
                         picker->service, rollout.current);
    take_release(picker, &series, is_previous ? rollout.previous : rollout.current);
    return NULL;
}

static struct error *pick_snapshot(struct picker *picker, int64_t id)
{
    series_list series;
    TRY(find_series(picker, (struct store_filter){.snapshot = id ? id : -1}, &series));
    const struct series *found = series.items;
    picker->service = found->service;
    picker->out->spans = spans_of(picker->arena, &series, NULL, id);
    picker->out->description =
        arena_printf(picker->arena, "snapshot %" PRId64 " of %s, %s, instance %s, at %s", id,
                     found->service, release_phrase(picker->arena, found->release), found->instance,
                     time_format(found->last_unix_ns).text);
    return NULL;
}

static struct error *pick_latest(struct picker *picker)
{
    series_list series;
    TRY(need_service(picker));
    TRY(find_series(picker, (struct store_filter){0}, &series));
    struct side all = {.selector = picker->text,
                       .spans = spans_of(picker->arena, &series, NULL, 0),
                       .is_stored = true,
                       .has_known_kinds = true};
    struct measure measure;
    TRY(measure_choose(picker->arena, (struct side *const[]){&all}, 1, picker->context->options,
                       &measure));
    const struct series *newest = NULL;
    for (const struct span *span = all.spans.items; span < all.spans.items + all.spans.count;
         span++)
        if (side_span_has(&all, span, measure.kind, measure.metric) &&
            (!newest || span->series->last_unix_ns >= newest->last_unix_ns))
            newest = span->series;
    snapshot_list snapshots = {0};
    if (newest) {
        struct snapshot_query query = {.filter = {newest->service, newest->release, measure.kind,
                                                  newest->last_unix_ns, newest->last_unix_ns, 0}};
        TRY(store_list_snapshots(picker->context->store, picker->arena, &query, &snapshots));
    }
    for (size_t i = snapshots.count; newest && i-- > 0;)
        if (snapshots.items[i].process == newest->process)
            return pick_snapshot(picker, snapshots.items[i].id);
    return error_new(ERROR_NOT_FOUND, "the latest snapshot of %s is no longer kept; try current",
                     picker->service);
}

static struct error *pick_window(struct picker *picker, const char *dots)
{
    const char *target = picker->selector.target;
    int64_t now = clock_unix_ns();
    struct store_filter filter = {0};
    if (dots > target)
        TRY(time_parse(arena_text_span(picker->arena, target, (size_t)(dots - target)), now,
                       &filter.since_unix_ns));
    if (dots[2])
        TRY(time_parse(dots + 2, now, &filter.until_unix_ns));
    if (dots[2] && filter.until_unix_ns <= MAX(filter.since_unix_ns - 1, 0))
        return error_new(ERROR_USAGE, "the window '%s' ends before it begins", target);
    series_list series;
    TRY(need_service(picker));
    TRY(find_series(picker, filter, &series));
    picker->out->spans = spans_of(picker->arena, &series, NULL, 0);
    picker->out->description = arena_printf(
        picker->arena, "%s%s from %s to %s UTC", picker->service, picker->selector.matchers_text,
        time_format(dots > target ? filter.since_unix_ns : series.items[0].first_unix_ns).text,
        time_format(dots[2] ? filter.until_unix_ns : now).text);
    return NULL;
}

static text_vector services_with_release(struct arena *arena, const release_list *releases,
                                         const char *name)
{
    text_vector services = {0};
    for (size_t i = 0; i < releases->count; i++)
        if (text_equal(releases->items[i].name, name))
            VECTOR_PUSH(arena, &services, releases->items[i].service);
    return services;
}

static struct error *pick_release(struct picker *picker, const text_vector *services,
                                  const char *name)
{
    series_list series;
    TRY(choose_service(picker, services));
    TRY(find_series(picker, (struct store_filter){.release = name}, &series));
    take_release(picker, &series, name);
    return NULL;
}

static bool is_snapshot_number(const char *text, int64_t *out)
{
    SCOPED(error_release) struct error *error = count_parse(text, out);
    return !error;
}

bool select_is_time(const char *text)
{
    int64_t unix_ns;
    SCOPED(error_release) struct error *error = time_parse(text, clock_unix_ns(), &unix_ns);
    return !error;
}

static struct error *pick_target(struct picker *picker)
{
    const char *target = picker->selector.target;
    int64_t id;
    if (!*target || text_equal(target, "current") || text_equal(target, "previous"))
        return pick_rollout(picker, *target == 'p');
    if (text_equal(target, "latest"))
        return pick_latest(picker);
    if (text_starts_with(target, "snap:")) {
        TRY_WRAP(count_parse(target + strlen("snap:"), &id), "%s", target);
        return pick_snapshot(picker, id);
    }
    bool is_forced = text_starts_with(target, "release:");
    const char *name = is_forced ? target + strlen("release:") : target;
    release_list releases;
    TRY(store_list_releases(picker->context->store, picker->arena, picker->service, &releases));
    text_vector services = services_with_release(picker->arena, &releases, name);
    if (services.count)
        return pick_release(picker, &services, name);
    if (!is_forced && is_snapshot_number(target, &id)) {
        struct error *error = pick_snapshot(picker, id);
        if (!error || error->kind != ERROR_NOT_FOUND)
            return error;
        error_free(error);
        return error_wrap(select_unknown_release(picker->arena, name, &releases), "no snapshot %s",
                          name);
    }
    if (!is_forced && strstr(target, ".."))
        return pick_window(picker, strstr(target, ".."));
    for (size_t i = 0; i < releases.count && !is_forced; i++) {
        if (text_equal(releases.items[i].service, target)) {
            picker->service = target;
            return pick_rollout(picker, false);
        }
    }
    struct error *unknown = select_unknown_release(picker->arena, name, &releases);
    return !is_forced && select_is_time(target)
               ? error_wrap(unknown, "a time is no side, but a window such as %s..now is", target)
               : unknown;
}

/* A release may have an @ or a brace in its name, as an image reference has. */
static struct error *is_release_name(struct arena *arena, const struct select_context *context,
                                     const char *text, bool *out)
{
    release_list releases = {0};
    if (strpbrk(text, "@{"))
        TRY(store_list_releases(context->store, arena, context->service, &releases));
    *out = services_with_release(arena, &releases, text).count > 0;
    return NULL;
}

struct error *select_side(struct arena *arena, const struct select_context *context,
                          const char *text, struct selection *out)
{
    *out = (struct selection){0};
    struct picker picker = {.arena = arena,
                            .context = context,
                            .text = text,
                            .selector = {.target = text, .matchers_text = ""},
                            .out = out};
    bool is_literal;
    TRY(is_release_name(arena, context, text, &is_literal));
    if (!is_literal)
        TRY(selector_parse(arena, text, &picker.selector));
    picker.service = picker.selector.service ? picker.selector.service : context->service;
    if (picker.service)
        TRY(select_check_service(arena, context->store, picker.service));
    TRY(pick_target(&picker));
    out->service = picker.service;
    return NULL;
}
