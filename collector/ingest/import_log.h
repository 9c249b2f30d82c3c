/* What an import has seen, from which its summary and its warnings are made at the end. */
#pragma once

#include "base/map.h"
#include "store/write.h"

enum time_source { TIME_FROM_PROFILE, TIME_FROM_PATH, TIME_FROM_FILE };

struct imported_file {
    const char *path, *service, *release, *instance, *kind;
    int64_t time_unix_ns;
    enum time_source time_source;
};

struct import_summary {
    size_t stored_count, duplicate_count, bad_count, process_count;
    text_vector releases; /* "service@release", of what was stored, in the store's order */
    VECTOR(struct imported_file) files; /* those that were stored */
    text_vector warnings;
};

struct import_log {
    struct arena *arena;
    struct import_summary *summary;
    struct interner releases;
    struct interner releases_with_file_times, releases_with_path_times;
    struct map processes;
    text_vector passed_over, unmatched, copied, with_warnings; /* paths */
};

void import_log_add_path(struct import_log *log, text_vector *list, const char *path);

/* Copies the strings. */
void import_log_put(struct import_log *log, struct imported_file file,
                    const struct put_result *put_result);

/* Passes on what the parser had to say, of the first few files. */
void import_log_warnings(struct import_log *log, const char *path, const text_vector *warnings);

/* Completes the summary, once all is committed. */
MUST_USE struct error *import_log_finish(struct import_log *log, struct store *store);
