/* One file as a side: a profile, a saved baseline or an archive. The content decides which. */
#pragma once

#include "diff/side/side.h"
#include "profile/parse.h"

#include <locale.h>
#include <pthread.h>

struct file_side {
    const struct archive_files *archive; /* to be read as a directory; or NULL */
    struct side side;                    /* of any other file */
};

/* A file being opened on another core, while this one opens the side before it. {0} is idle. */
struct early_side {
    pthread_t thread;
    bool is_running;
    locale_t locale; /* of the thread that started it */
    const char *path;
    const struct parse_options *options;
    struct arena arena;
    struct file_side opened;
    struct error *error;
};

/* Starts if `path` is a regular file that is large enough to be worth a thread. */
void early_side_start(struct early_side *early, const char *path,
                      const struct parse_options *options);

/* For one that is running: waits for it, and gives what file_side_open() would have. */
MUST_USE struct error *early_side_finish(struct early_side *early, struct arena *arena,
                                         struct file_side *out);

/* For SCOPED. */
void early_side_release(struct early_side *early);

/* `path` may be "-" or a pipe, which is read once. Errors name it. */
MUST_USE struct error *file_side_open(struct arena *arena, const char *selector, const char *path,
                                      const struct parse_options *options, struct file_side *out);

/* As pprof files are, and no report is. */
bool file_is_gzipped(const char *path);
