#include "request/accept.h"

#include "base/clock.h"
#include "base/text.h"
#include "diff/analysis/gate_policy.h"
#include "diff/side/candidates.h"
#include "request/sides.h"
#include "store/write.h"

#define FIELD(name) offsetof(struct accept_request, name)

/* clang-format off */
const struct flag accept_flags[] = {
    {"service", "NAME", NULL, flag_parse_text, FIELD(service), "the service, if the store has several"},
    {"reason", "TEXT", NULL, flag_parse_text, FIELD(reason), "why the rises are meant; the gate quotes it"},
    {"signals", "leak", NULL, flag_parse_text, FIELD(signals), "excuse growth that goes on too, as that of a new cache"},
    {"undo", NULL, NULL, flag_parse_bool, FIELD(is_undone), "take the acceptance back"},
    {0},
};
/* clang-format on */

/* The release may not have been seen yet, and then only its service can be checked. */
static struct error *find_release(struct arena *arena, struct store *store,
                                  const struct accept_request *given, struct acceptance *out,
                                  bool *out_is_seen)
{
    struct request *request = request_new(arena, REQUEST_LIST);
    request->service = given->service;
    struct resolved_side side;
    struct error *error = request_resolve(arena, request, store, given->release, &side);
    *out_is_seen =
        !error && side.release &&
        (side.selector->form == TARGET_CURRENT || side.selector->form == TARGET_PREVIOUS ||
         text_equal(side.release, side.selector->target));
    if (*out_is_seen && side.selector->matchers.count)
        return error_new(ERROR_USAGE, "accept takes a whole release, which %s is not",
                         given->release);
    if (*out_is_seen) {
        out->service = side.service;
        out->release = side.release;
        return NULL;
    }
    struct selector selector;
    SCOPED(error_release) struct error *unparsed = selector_parse(arena, given->release, &selector);
    if (error && (error->kind != ERROR_NOT_FOUND || unparsed ||
                  (selector.form != TARGET_OPEN && selector.form != TARGET_RELEASE)))
        return error;
    error_free(error);
    text_vector services = {0};
    TRY(candidates_list_services(arena, store, &services));
    /* With --service, an @ is part of the name, as in an image reference. */
    bool is_whole =
        given->service && selector.service && !text_equal(selector.service, given->service);
    out->release = is_whole ? given->release : selector.target;
    out->service = given->service ?: selector.service;
    return out->service
               ? candidates_check_service(arena, store, out->service)
               : candidates_settle_service(arena, &services, NULL, given->release, &out->service);
}

struct error *accept_run(struct arena *arena, struct store *store,
                         const struct accept_request *request, const char **out)
{
    bool is_listed[SIGNAL_KIND_COUNT] = {0}, is_seen;
    if (text_is_empty(request->release))
        return error_new(ERROR_USAGE, "the release is empty; is a variable not set?");
    if (!request->is_undone && text_is_empty(request->reason))
        return error_new(ERROR_USAGE, "say why the rises are meant, with --reason TEXT");
    if (request->signals)
        TRY_WRAP(signals_parse(request->signals, is_listed), "--signals");
    if (request->signals && !is_listed[SIGNAL_LEAK])
        return error_new(ERROR_USAGE,
                         "accepting a release excuses all its rises, and --signals leak adds a "
                         "leak; to let one signal rise, give gate a --tolerance");
    struct acceptance acceptance = {0};
    TRY(find_release(arena, store, request, &acceptance, &is_seen));
    TRY(store_begin(store));
    struct error *error =
        request->is_undone ? store_withdraw_acceptance(store, acceptance.service,
                                                       acceptance.release, clock_unix_ns())
                           : store_accept(store, acceptance.service, acceptance.release,
                                          request->reason, is_listed[SIGNAL_LEAK], clock_unix_ns());
    if (error) {
        store_rollback(store);
        return error;
    }
    *out = request->is_undone
               ? arena_printf(arena, "%s@%s is no longer accepted.", acceptance.service,
                              acceptance.release)
               : arena_printf(arena, "Accepted the rises of %s@%s%s%s.", acceptance.service,
                              acceptance.release, is_listed[SIGNAL_LEAK] ? ", and its growth" : "",
                              is_seen ? "" : ", which has not been seen yet");
    return store_commit(store);
}
