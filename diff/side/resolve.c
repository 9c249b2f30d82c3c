#include "diff/side/resolve.h"

#include "base/clock.h"
#include "base/text.h"
#include "diff/side/candidates.h"
#include "diff/side/metric.h"
#include "diff/side/rollout.h"

#include <inttypes.h>

struct picker {
    struct arena *arena;
    const struct resolve_context *context;
    const char *text;
    struct selector selector;
    const char *service; /* NULL until known */
    struct resolved_side *out;
};

static struct error *choose_service(struct picker *picker, const text_vector *candidates)
{
    return candidates_settle_service(picker->arena, candidates, picker->context->likely_service,
                                     picker->text, &picker->service);
}

static struct error *need_service(struct picker *picker)
{
    if (picker->service)
        return NULL;
    text_vector names = {0};
    TRY(candidates_list_services(picker->arena, picker->context->store, &names));
    return choose_service(picker, &names);
}

struct error *series_cache_fill(struct series_cache *cache, struct store *store,
                                struct arena *arena, const char *service)
{
    if (cache->service && text_equal(cache->service, service))
        return NULL;
    series_list series;
    TRY(store_list_series(store, arena, &(struct store_filter){service}, &series));
    *cache = (struct series_cache){service, series};
    return NULL;
}

/* The caller may change the list if the selector has matchers. */
static struct error *list_series(struct picker *picker, const struct store_filter *filter,
                                 series_list *out)
{
    const struct resolve_context *context = picker->context;
    if (!context->cache || picker->selector.matchers.count || filter->release || filter->kind ||
        filter->snapshot || filter->since_unix_ns || filter->until_unix_ns)
        return store_list_series(context->store, picker->arena, filter, out);
    TRY(series_cache_fill(context->cache, context->store, picker->arena, filter->service));
    *out = context->cache->series;
    return NULL;
}

static struct error *find_series(struct picker *picker, struct store_filter filter,
                                 series_list *out)
{
    filter.service = picker->service;
    filter.kind = picker->context->keeps_one_kind ? picker->context->options->kind : NULL;
    TRY(list_series(picker, &filter, out));
    size_t unmatched_count = out->count, kept = 0;
    for (size_t i = 0; i < out->count; i++)
        if (selector_matches(&picker->selector, &out->items[i]))
            out->items[kept++] = out->items[i];
    out->count = kept;
    for (size_t i = 0; i < picker->selector.matchers.count; i++)
        TRY(regex_check(picker->selector.matchers.items[i].pattern));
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
static const char *release_wording(struct arena *arena, const char *name)
{
    return text_starts_with(name, "release") ? name : arena_printf(arena, "release %s", name);
}

static void take_release(struct picker *picker, const series_list *series, const char *release)
{
    picker->out->ranges = ranges_of(picker->arena, series, release, 0);
    picker->out->release = release;
    picker->out->lasting_selector =
        arena_printf(picker->arena, "release:%s%s", release, picker->selector.matchers_text);
    picker->out->description =
        arena_printf(picker->arena, "%s of %s%s", release_wording(picker->arena, release),
                     picker->service, picker->selector.matchers_text);
}

/* The service's `previous` if the selector says so, and otherwise its `current`. */
static struct error *find_rollout(struct picker *picker, series_list *series, const char **out)
{
    TRY(find_series(picker, (struct store_filter){0}, series));
    struct rollout rollout = rollout_find(series);
    *out = picker->selector.form == TARGET_PREVIOUS ? rollout.previous : rollout.current;
    return *out ? NULL
                : error_new(ERROR_NOT_FOUND,
                            "%s has no previous release, only %s; deploy another, or compare two "
                            "windows such as 2h..1h and 1h..now",
                            picker->service, rollout.current);
}

static struct error *pick_rollout(struct picker *picker)
{
    series_list series;
    const char *release;
    TRY(need_service(picker));
    TRY(find_rollout(picker, &series, &release));
    take_release(picker, &series, release);
    picker->out->means_now = picker->selector.form != TARGET_PREVIOUS;
    return NULL;
}

static struct error *pick_snapshot(struct picker *picker, int64_t id)
{
    series_list series;
    TRY(find_series(picker, (struct store_filter){.snapshot = id ? id : -1}, &series));
    const struct series *found = series.items;
    picker->service = found->service;
    picker->out->ranges = ranges_of(picker->arena, &series, NULL, id);
    picker->out->lasting_selector = arena_printf(picker->arena, "snap:%" PRId64, id);
    picker->out->description =
        arena_printf(picker->arena, "snapshot %" PRId64 " of %s, %s, instance %s, at %s", id,
                     found->service, release_wording(picker->arena, found->release),
                     found->instance, time_format(found->last_unix_ns).text);
    return NULL;
}

static struct error *pick_latest(struct picker *picker)
{
    series_list series;
    TRY(need_service(picker));
    TRY(find_series(picker, (struct store_filter){0}, &series));
    struct side all = side_of_store(picker->arena, picker->context->store, picker->text,
                                    ranges_of(picker->arena, &series, NULL, 0));
    struct measure measure;
    TRY(metric_choose(picker->arena, (struct side *const[]){&all}, 1, picker->context->options,
                      &measure));
    const struct series *newest = NULL;
    for (const struct series_range *range = all.ranges.items;
         range < all.ranges.items + all.ranges.count; range++)
        if (side_range_has(&all, range, measure.kind, measure.metric) &&
            (!newest || range->series->last_unix_ns >= newest->last_unix_ns))
            newest = range->series;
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

/* Either end may be "". */
static struct error *pick_window(struct picker *picker, const char *start, const char *end)
{
    int64_t now = clock_unix_ns();
    struct store_filter filter = {0};
    if (*start)
        TRY(time_parse(start, now, &filter.since_unix_ns));
    if (*end)
        TRY(time_parse(end, now, &filter.until_unix_ns));
    if (*end && filter.until_unix_ns <= MAX(filter.since_unix_ns - 1, 0))
        return error_new(ERROR_USAGE, "the window '%s' ends before it begins",
                         picker->selector.target);
    series_list series;
    TRY(need_service(picker));
    TRY(find_series(picker, filter, &series));
    picker->out->ranges = ranges_of(picker->arena, &series, NULL, 0);
    int64_t until_ns = *end ? filter.until_unix_ns : now;
    picker->out->description = arena_printf(
        picker->arena, "%s%s from %s to %s UTC", picker->service, picker->selector.matchers_text,
        time_format(*start ? filter.since_unix_ns : series.items[0].first_unix_ns).text,
        time_format(until_ns).text);
    picker->out->lasting_selector = arena_printf(
        picker->arena, "%s..%s%s", *start ? time_format_rfc3339(filter.since_unix_ns).text : "",
        time_format_rfc3339(until_ns).text, picker->selector.matchers_text);
    return NULL;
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

bool resolve_is_time(const char *text)
{
    int64_t unix_ns;
    SCOPED(error_release) struct error *error = time_parse(text, clock_unix_ns(), &unix_ns);
    return !error;
}

/* A target that is no release's name. */
static struct error *pick_other(struct picker *picker, const release_list *releases)
{
    struct arena *arena = picker->arena;
    const char *target = picker->selector.target, *dots = strstr(target, "..");
    int64_t id;
    if (is_snapshot_number(target, &id)) {
        struct error *error = pick_snapshot(picker, id);
        if (!error || error->kind != ERROR_NOT_FOUND)
            return error;
        error_free(error);
        return error_wrap(candidates_unknown_release(arena, target, releases), "no snapshot %s",
                          target);
    }
    const char *start = dots ? arena_text_part(arena, target, (size_t)(dots - target)) : NULL;
    if (dots && !resolve_is_time(start) && candidates_with_release(arena, releases, start).count)
        return error_new(ERROR_USAGE,
                         "'%s': two dots go between times; releases are separate operands, or "
                         "the --since and --until of history",
                         target);
    if (dots)
        return pick_window(picker, start, dots + strlen(".."));
    for (size_t i = 0; i < releases->count; i++) {
        if (text_equal(releases->items[i].service, target)) {
            picker->service = target;
            return pick_rollout(picker);
        }
    }
    struct error *unknown = candidates_unknown_release(arena, target, releases);
    return resolve_is_time(target)
               ? error_wrap(unknown, "a time is no side, but a window such as %s..now is", target)
               : unknown;
}

static bool is_rollout(enum target_form form)
{
    return form == TARGET_CURRENT || form == TARGET_PREVIOUS;
}

static struct error *pick_target(struct picker *picker)
{
    const char *target = picker->selector.target;
    enum target_form form = picker->selector.form;
    if (is_rollout(form))
        return pick_rollout(picker);
    if (form == TARGET_LATEST)
        return pick_latest(picker);
    if (form == TARGET_SNAPSHOT) {
        int64_t id;
        TRY_WRAP(count_parse(target, &id), "%s", picker->text);
        return pick_snapshot(picker, id);
    }
    release_list releases;
    TRY(store_list_releases(picker->context->store, picker->arena, picker->service, &releases));
    text_vector services = candidates_with_release(picker->arena, &releases, target);
    if (services.count)
        return pick_release(picker, &services, target);
    return form == TARGET_RELEASE ? candidates_unknown_release(picker->arena, target, &releases)
                                  : pick_other(picker, &releases);
}

/* The longest name of a release that the text begins with, if matchers or nothing follow it. */
static const char *find_leading_release(const release_list *releases, const char *text)
{
    const char *longest = "";
    for (size_t i = 0; i < releases->count; i++) {
        const char *name = releases->items[i].name;
        if (text_starts_with(text, name) && strchr("{", text[strlen(name)]) &&
            strlen(name) > strlen(longest))
            longest = name;
    }
    return longest;
}

/* A release may have an @ or a brace in its name, as an image reference has. */
static struct error *parse_beside_releases(struct arena *arena, const char *text,
                                           const release_list *releases, struct selector *out)
{
    static const char prefix[] = "release:";
    if (candidates_with_release(arena, releases, text).count)
        return NULL;
    const char *start = strstr(text, prefix);
    bool is_named = start && start < strchrnul(text, '{') && (start == text || start[-1] == '@');
    const char *name = is_named ? find_leading_release(releases, start + strlen(prefix)) : "";
    if (!strchr(name, '{'))
        return selector_parse(arena, text, out);
    TRY(selector_parse(arena,
                       arena_printf(arena, "%.*s%s%s", (int)(start - text), text, prefix,
                                    start + strlen(prefix) + strlen(name)),
                       out));
    out->target = name;
    return NULL;
}

static struct error *picker_open(struct arena *arena, const struct resolve_context *context,
                                 const char *text, struct picker *out)
{
    *out = (struct picker){arena, context, text, {.target = text, .matchers_text = ""}};
    release_list releases = {0};
    if (strpbrk(text, "@{"))
        TRY(store_list_releases(context->store, arena, context->service, &releases));
    TRY(parse_beside_releases(arena, text, &releases, &out->selector));
    out->service = out->selector.service ? out->selector.service : context->service;
    return candidates_check_service(arena, context->store, out->service);
}

struct error *resolve_side(struct arena *arena, const struct resolve_context *context,
                           const char *text, struct resolved_side *out)
{
    *out = (struct resolved_side){0};
    struct picker picker;
    TRY(picker_open(arena, context, text, &picker));
    picker.out = out;
    TRY(pick_target(&picker));
    out->service = picker.service;
    out->selector = arena_copy(arena, &picker.selector, sizeof picker.selector);
    return NULL;
}

struct error *resolve_releases(struct arena *arena, const struct resolve_context *context,
                               const char *text, struct selector *selector, release_list *out)
{
    struct picker picker;
    struct error *error = picker_open(arena, context, text, &picker);
    *selector = picker.selector;
    *out = (release_list){0};
    TRY(error);
    release_list all;
    TRY(store_list_releases(context->store, arena, picker.service, &all));
    const char *name = selector->target;
    for (size_t i = 0; i < all.count; i++) {
        if (is_rollout(selector->form) &&
            (!i || !text_equal(all.items[i].service, picker.service))) {
            series_list series;
            picker.service = all.items[i].service;
            name = NULL;
            error_free(error);
            error = find_rollout(&picker, &series, &name);
            if (error && error->kind != ERROR_NOT_FOUND)
                return error;
        }
        if (text_equal(all.items[i].name, name))
            VECTOR_PUSH(arena, out, all.items[i]);
    }
    if (!out->count)
        return error ? error : candidates_unknown_release(arena, selector->target, &all);
    error_free(error);
    return NULL;
}
