/* Profile files into a store. A directory that holds profiles is one instance, named after it, and
 * a file named by itself belongs to the instance of its directory. An archive is the directory that
 * it holds. */
#pragma once

#include "collector/ingest/import_log.h"
#include "profile/parse.h"

/* NULL and 0 leave the choice to the files. */
struct import_options {
    const char *service; /* else the name of each profile's main binary */
    const char *release, *instance, *kind, *request_counter;
    int64_t time_unix_ns; /* of the first profile; the others keep their distance from it */
    text_vector labels;   /* "key=value" */
    const char *pattern;  /* as in path_pattern.h */
    struct parse_options parse;
    bool skips_bad_files; /* log each one and go on, instead of failing */
    bool is_for_report;   /* so the order of profiles matters only where they have counters */
};

/* Commits in batches, so after an error the earlier profiles are stored, and a second run adds the
 * rest. */
MUST_USE struct error *import_paths(struct arena *arena, struct store *store,
                                    const text_vector *paths, const struct import_options *options,
                                    struct import_summary *out);

/* The same for an archive that has been read from `path` already. */
MUST_USE struct error *import_archive(struct arena *arena, struct store *store, const char *path,
                                      const struct archive_files *archive,
                                      const struct import_options *options,
                                      struct import_summary *out);
