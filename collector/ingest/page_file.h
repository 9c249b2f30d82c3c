/* A metrics page that was saved beside a profile: NAME.metrics, for NAME.pb.gz or NAME with any
 * other endings. */
#pragma once

#include "collector/target/gauges.h"

bool page_file_is_one(const char *path);

/* The page beside a profile, or NULL. */
const char *page_file_find(struct arena *arena, const char *profile_path);

struct saved_page {
    struct runtime_gauges runtime;
    const char *release; /* or NULL */
};

/* Errors name the file. */
MUST_USE struct error *page_file_read(struct arena *arena, const char *path,
                                      const char *request_counter, struct saved_page *out);
