#include "collector/shard.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/units.h"

enum { MAX_SHARD_COUNT = 4096 };

struct error *flag_parse_shard(struct arena *arena, const struct flag *flag, const char *text,
                               void *field)
{
    (void)flag;
    const char *slash = strchr(text, '/');
    if (!slash)
        return error_new(ERROR_USAGE, "'%s' is not I/N, as in 0/3", text);
    struct shard shard;
    TRY(count_parse(arena_text_part(arena, text, (size_t)(slash - text)), &shard.index));
    TRY(count_parse(slash + 1, &shard.count));
    if (shard.count > MAX_SHARD_COUNT)
        return error_new(ERROR_USAGE, "the limit is %d shards", MAX_SHARD_COUNT);
    if (!shard.count || shard.index > shard.count)
        return error_new(ERROR_USAGE, "in '%s', N must be above 0 and I no more than N", text);
    shard.index %= shard.count;
    *(struct shard *)field = shard;
    return NULL;
}

/* Each shard draws a lot for the target, and the highest wins. */
bool shard_owns(struct shard shard, const char *service, const char *instance)
{
    uint64_t target = hash_text(instance, hash_text(service, 0));
    uint64_t own_lot = hash_mix(target + (uint64_t)shard.index);
    for (int64_t other = 0; other < shard.count; other++)
        if (hash_mix(target + (uint64_t)other) > own_lot)
            return false;
    return true;
}
