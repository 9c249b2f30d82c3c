#include "collector/target/target_groups.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "base/worker.h"

/* A provider that fails is asked again this soon, if that is sooner than usual. */
static const int64_t retry_ns = 10 * SECOND_NS;

struct part_state {
    char *name, *complaint; /* complaint is NULL unless the last read failed */
    uint64_t version, hash;
    struct arena arena;
    address_list addresses;
};

struct provider_state {
    int64_t due_ns;
    struct part_state *parts;
    size_t part_count;
};

void target_groups_init(struct target_groups *target_groups, const struct job *job)
{
    target_groups->job = job;
    target_groups->providers =
        memory_allocate((job->providers.count + 1) * sizeof *target_groups->providers);
}

void target_groups_inherit(struct target_groups *target_groups, struct target_groups *earlier)
{
    const provider_list *providers = &target_groups->job->providers,
                        *earlier_providers = &earlier->job->providers;
    for (size_t i = 0; i < providers->count; i++) {
        for (size_t j = 0; j < earlier_providers->count && !target_groups->providers[i].parts;
             j++) {
            if (providers->items[i].type != earlier_providers->items[j].type)
                continue;
            target_groups->providers[i] = earlier->providers[j];
            target_groups->providers[i].due_ns = 0;
            earlier->providers[j] = (struct provider_state){0};
        }
    }
}

int64_t target_groups_due_ns(const struct target_groups *target_groups, size_t provider)
{
    return target_groups->providers[provider].due_ns;
}

static uint64_t addresses_hash(const address_list *addresses)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < addresses->count; i++) {
        const label_list *labels = &addresses->items[i];
        for (size_t j = 0; j < labels->count; j++)
            hash = hash_text(labels->items[j].text, hash_text(labels->items[j].key, hash + j));
    }
    return hash;
}

static void note_outcome(const struct job *job, const struct provider *provider,
                         struct part_state *part, const struct error *error)
{
    if (error && !text_equal(error->message, part->complaint))
        log_event(LOG_LEVEL_WARN, "discovery failed", "job", job->name, "source",
                  provider->type->name, "part", part->name, "error", error->message, NULL);
    else if (!error && part->complaint)
        log_event(LOG_LEVEL_INFO, "discovery recovered", "job", job->name, "source",
                  provider->type->name, "part", part->name, NULL);
    free(part->complaint);
    part->complaint = error ? memory_copy_text(error->message) : NULL;
}

/* True if its addresses changed. */
static bool part_refresh(const struct job *job, const struct provider *provider,
                         const atomic_bool *is_cancelled, struct part_state *part)
{
    SCOPED(arena_release) struct arena arena = {0};
    address_list addresses = {0};
    SCOPED(error_release)
    struct error *error =
        provider->type->read(&arena, provider, part->name, is_cancelled, &addresses);
    if (!error || !*is_cancelled)
        note_outcome(job, provider, part, error);
    uint64_t hash = addresses_hash(&addresses);
    if (error || hash == part->hash)
        return false;
    arena_release(&part->arena);
    arena_adopt(&part->arena, &arena);
    part->addresses = addresses;
    part->hash = hash;
    return true;
}

/* True if they had any address. */
static bool parts_free(struct provider_state *state)
{
    bool had_addresses = false;
    for (size_t i = 0; i < state->part_count; i++) {
        had_addresses = had_addresses || state->parts[i].addresses.count;
        free(state->parts[i].name);
        free(state->parts[i].complaint);
        arena_release(&state->parts[i].arena);
    }
    free(state->parts);
    return had_addresses;
}

static struct part_state take_part(struct provider_state *state, const char *name)
{
    for (size_t i = 0; i < state->part_count; i++) {
        struct part_state part = state->parts[i];
        if (text_equal(part.name, name)) {
            state->parts[i] = (struct part_state){0};
            return part;
        }
    }
    return (struct part_state){.name = memory_copy_text(name)};
}

static size_t count_failing(const struct provider_state *state)
{
    size_t count = 0;
    for (size_t i = 0; i < state->part_count; i++)
        count += state->parts[i].complaint != NULL;
    return count;
}

bool target_groups_refresh(struct target_groups *target_groups, size_t index,
                           const atomic_bool *is_cancelled)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct provider *provider = &target_groups->job->providers.items[index];
    provider_parts listed = provider->type->list(&scratch, provider);
    struct provider_state *old = &target_groups->providers[index];
    struct provider_state state = {.parts =
                                       memory_allocate((listed.count + 1) * sizeof *state.parts),
                                   .part_count = listed.count};
    bool has_changed = false;
    for (size_t i = 0; i < listed.count; i++) {
        struct part_state *part = &state.parts[i];
        *part = take_part(old, listed.items[i].name);
        bool is_current = part->version && part->version == listed.items[i].version;
        if (is_current || *is_cancelled)
            continue;
        part->version = listed.items[i].version;
        has_changed |= part_refresh(target_groups->job, provider, is_cancelled, part);
    }
    has_changed |= parts_free(old);
    int64_t wait_ns =
        count_failing(&state) ? MIN(provider->refresh_ns, retry_ns) : provider->refresh_ns;
    state.due_ns = wait_ns ? clock_monotonic_ns() + wait_ns : NEVER;
    *old = state;
    return has_changed;
}

size_t target_groups_count_failing(const struct target_groups *target_groups)
{
    size_t count = 0;
    for (size_t i = 0; i < target_groups->job->providers.count; i++)
        count += count_failing(&target_groups->providers[i]);
    return count;
}

struct error *target_groups_build(const struct target_groups *target_groups,
                                  struct target_builder *builder)
{
    address_list all = {0};
    for (size_t i = 0; i < target_groups->job->providers.count; i++) {
        for (size_t j = 0; j < target_groups->providers[i].part_count; j++) {
            const address_list *addresses = &target_groups->providers[i].parts[j].addresses;
            for (size_t k = 0; k < addresses->count; k++)
                VECTOR_PUSH(&builder->arena, &all, addresses->items[k]);
        }
    }
    target_builder_name_components(builder, &all);
    struct error *first = NULL;
    for (size_t i = 0; i < all.count; i++)
        target_builder_add_discovered(builder, &all.items[i], &first);
    return first;
}

void target_groups_release(struct target_groups *target_groups)
{
    for (size_t i = 0; i < target_groups->job->providers.count; i++)
        parts_free(&target_groups->providers[i]);
    free(target_groups->providers);
}
