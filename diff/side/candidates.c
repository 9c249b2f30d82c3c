#include "diff/side/candidates.h"

#include "base/text.h"

enum { MOST_LISTED = 30 };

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

struct error *candidates_list_services(struct arena *arena, struct store *store, text_vector *out)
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

struct error *candidates_check_service(struct arena *arena, struct store *store,
                                       const char *service)
{
    if (!service)
        return NULL;
    text_vector names = {0};
    TRY(candidates_list_services(arena, store, &names));
    if (!names.count)
        return nothing_stored();
    if (is_listed(&names, service))
        return NULL;
    return error_new(ERROR_NOT_FOUND, "unknown service '%s'; the services are %s", service,
                     list_names(arena, &names));
}

struct error *candidates_unknown_release(struct arena *arena, const char *name,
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

text_vector candidates_with_release(struct arena *arena, const release_list *releases,
                                    const char *name)
{
    text_vector services = {0};
    for (size_t i = 0; i < releases->count; i++)
        if (text_equal(releases->items[i].name, name))
            VECTOR_PUSH(arena, &services, releases->items[i].service);
    return services;
}

struct error *candidates_settle_service(struct arena *arena, const text_vector *candidates,
                                        const char *likely, const char *side, const char **out)
{
    if (!candidates->count)
        return nothing_stored();
    if (candidates->count > 1 && !is_listed(candidates, likely))
        return error_new(ERROR_USAGE,
                         "'%s' could be of several services (%s); write SERVICE@%s or add "
                         "--service, or review them all with 'pprof-diff fleet'",
                         side, list_names(arena, candidates), side);
    *out = candidates->count > 1 ? likely : candidates->items[0];
    return NULL;
}
