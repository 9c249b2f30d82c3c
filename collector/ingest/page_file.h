/* A metrics page that was saved beside a profile: NAME.metrics, for NAME.pb.gz or NAME with any
 * other endings. */
#pragma once

#include "base/map.h"
#include "collector/target/gauges.h"

bool page_file_is_one(const char *path);

/* The page beside a profile, or NULL: one of `paths`, or a file on disk if that is NULL. */
const char *page_file_find(struct arena *arena, const char *profile_path,
                           const struct interner *paths);

struct saved_page {
    struct runtime_gauges runtime;
    const char *release; /* or NULL */
};

/* `content` is NULL for a file on disk. Errors name the file. */
MUST_USE struct error *page_file_read(struct arena *arena, const char *path,
                                      const struct bytes *content, const char *request_counter,
                                      struct saved_page *out);
