#include "request/mark.h"

#include "base/clock.h"
#include "base/text.h"
#include "request/sides.h"
#include "store/write.h"

#define FIELD(name) offsetof(struct mark_request, name)

/* clang-format off */
const struct flag mark_flags[] = {
    {"service", "NAME", NULL, flag_parse_text, FIELD(service), "only this service (default: every service)"},
    {"at", "TIME", NULL, flag_parse_time, FIELD(at_unix_ns), "when the deploy began (default: now)"},
    {"rename", "OLD", NULL, flag_parse_text, FIELD(old_name), "rename this release instead; it may be current or previous"},
    {0},
};
/* clang-format on */

static struct error *name_check(const char *name)
{
    if (!*name)
        return error_new(ERROR_USAGE, "the name is empty; is a variable not set?");
    if (target_form_of(name) != TARGET_OPEN)
        return error_new(ERROR_USAGE, "%s already means a side; choose another name", name);
    return NULL;
}

static struct error *mark_time(struct arena *arena, struct store *store,
                               const struct mark_request *options, const char **out)
{
    int64_t from_ns = options->at_unix_ns ? options->at_unix_ns : clock_unix_ns();
    TRY(store_begin(store));
    TRY(store_mark(store, options->service, options->name, from_ns));
    *out = arena_printf(arena, "Processes of %s that start from %s UTC on are %s.",
                        options->service ? options->service : "every service",
                        time_format(from_ns).text, options->name);
    return store_commit(store);
}

static struct error *mark_rename(struct arena *arena, struct store *store,
                                 const struct mark_request *options, const char **out)
{
    if (options->at_unix_ns)
        return error_new(ERROR_USAGE, "--at and --rename cannot be used together");
    struct request *request = request_new(arena, REQUEST_LIST);
    request->service = options->service;
    struct resolved_side old;
    TRY(request_resolve(arena, request, store, options->old_name, &old));
    if (!old.release || strchr(options->old_name, '{'))
        return error_new(ERROR_USAGE, "--rename takes a whole release, which %s is not",
                         options->old_name);
    TRY(store_begin(store));
    TRY(store_rename_release(store, old.service, old.release, options->name));
    *out = arena_printf(arena, "Renamed %s@%s to %s.", old.service, old.release, options->name);
    return store_commit(store);
}

struct error *mark_run(struct arena *arena, const char *location,
                       const struct mark_request *request, const char **out)
{
    TRY(name_check(request->name));
    SCOPED(store_close) struct store *store = NULL;
    TRY(store_open(location, request->old_name ? STORE_UPDATE : STORE_CREATE, &store));
    return (request->old_name ? mark_rename : mark_time)(arena, store, request, out);
}
