#include "server/push/quota.h"

#include "base/units.h"
#include "server/push/push.h"

#include <inttypes.h>

#define LABEL_SET_LIFETIME_NS HOUR_NS
#define SWEEP_INTERVAL_NS MINUTE_NS

void quota_add_service(struct quota *quota, const char *service)
{
    interner_add_text(&quota->service_arena, &quota->services, service);
}

static void label_set_note(struct quota *quota, const void *hash, int64_t seen_ns)
{
    uint32_t index = interner_add(&quota->label_arena, &quota->label_sets, hash, sizeof(uint64_t));
    if (index == quota->seen_monotonic_ns.count)
        VECTOR_PUSH(&quota->label_arena, &quota->seen_monotonic_ns, 0);
    quota->seen_monotonic_ns.items[index] = seen_ns;
}

static void label_sets_sweep(struct quota *quota, int64_t now_ns)
{
    struct quota old = *quota;
    *quota = (struct quota){old.max_service_count, old.max_label_set_count,
                            .service_arena = old.service_arena, .services = old.services,
                            .next_sweep_monotonic_ns = now_ns + SWEEP_INTERVAL_NS};
    for (size_t i = 0; i < old.seen_monotonic_ns.count; i++)
        if (now_ns - old.seen_monotonic_ns.items[i] < LABEL_SET_LIFETIME_NS)
            label_set_note(quota, old.label_sets.keys.items[i].data,
                           old.seen_monotonic_ns.items[i]);
    arena_release(&old.label_arena);
}

struct error *quota_admit(struct quota *quota, const struct origin *origin,
                          int64_t now_monotonic_ns)
{
    uint64_t hash = push_hash_labels(origin);
    if (now_monotonic_ns >= quota->next_sweep_monotonic_ns)
        label_sets_sweep(quota, now_monotonic_ns);
    if (interner_find_text(&quota->services, origin->service) == NO_INDEX &&
        (int64_t)quota->services.keys.count >= quota->max_service_count)
        return error_new(ERROR_TOO_LARGE,
                         "a new service is past the limit of %" PRId64 " (--max-services)",
                         quota->max_service_count);
    if (interner_find(&quota->label_sets, &hash, sizeof hash) == NO_INDEX &&
        (int64_t)quota->label_sets.keys.count >= quota->max_label_set_count)
        return error_new(ERROR_TOO_LARGE,
                         "a new set of labels is past the limit of %" PRId64
                         " in an hour (--max-label-sets)",
                         quota->max_label_set_count);
    quota_add_service(quota, origin->service);
    label_set_note(quota, &hash, now_monotonic_ns);
    return NULL;
}

void quota_release(struct quota *quota)
{
    arena_release(&quota->service_arena);
    arena_release(&quota->label_arena);
}
