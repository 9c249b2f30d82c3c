/* One release's line of a history, as bytes for store/digests.h. */
#pragma once

#include "diff/result.h"

struct release_digest {
    struct history_release release; /* of its info, only the counts */
    const char *warning;            /* or NULL */
    bool is_rate, has_sampled, has_matched_ages;
    bool had_values, has_values; /* before the filters and after them */
};

struct bytes digest_pack(struct arena *arena, const struct release_digest *digest);

/* False if the bytes are damaged. */
bool digest_unpack(struct arena *arena, struct bytes content, struct release_digest *out);
