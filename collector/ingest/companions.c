#include "collector/ingest/companions.h"

#include "base/text.h"
#include "collector/ingest/import_files.h"

#include <strings.h>

static const char *const profile_endings[] = {
    ".pprof",  ".prof",      ".pb",         ".heap",        ".profile",
    ".folded", ".collapsed", ".cpuprofile", ".heapprofile", NULL};

static const char *const companion_endings[] = {".md",  ".log",  ".sh",  ".tsv",  ".csv", ".yaml",
                                                ".yml", ".html", ".svg", ".png",  ".pdf", ".db",
                                                ".ini", ".test", ".jar", ".xlsx", NULL};

static const char *const compression_endings[] = {"", ".gz", ".zst", ".lz4", ".xz", ".bz2"};

static bool has_ending(const char *path, const char *const *endings)
{
    for (size_t i = 0; i < COUNT_OF(compression_endings); i++) {
        if (!text_ends_with(path, compression_endings[i]))
            continue;
        size_t length = strlen(path) - strlen(compression_endings[i]);
        for (const char *const *ending = endings; *ending; ending++)
            if (length >= strlen(*ending) &&
                strncasecmp(path + length - strlen(*ending), *ending, strlen(*ending)) == 0)
                return true;
    }
    return false;
}

static bool has_companion_name(const char *path)
{
    static const char *const starts[] = {"readme",    "notes",   "version",
                                         "changelog", "license", "todo"};
    const char *name = text_base_name(path);
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncasecmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return has_ending(name, companion_endings);
}

bool companions_note(struct arena *arena, struct companions *companions, const char *path,
                     enum likeness likeness)
{
    if (likeness == LIKENESS_OTHER_FILE)
        return false;
    if (has_ending(path, profile_endings))
        likeness = LIKENESS_CLEAR;
    if (likeness == LIKENESS_CLEAR)
        interner_add_text(arena, &companions->profile_shapes,
                          name_shape(arena, text_base_name(path)));
    if (likeness == LIKENESS_CLEAR || !has_companion_name(path))
        companions->best = MAX(companions->best, likeness);
    return likeness == LIKENESS_CLEAR;
}

bool companions_admit(struct arena *arena, const struct companions *companions, const char *path,
                      enum likeness likeness)
{
    if (likeness == LIKENESS_OTHER_FILE)
        return false;
    const char *shape = name_shape(arena, text_base_name(path));
    if (interner_find_text(&companions->profile_shapes, shape) != NO_INDEX)
        return true;
    if (has_companion_name(path))
        return likeness == LIKENESS_FEW_STACKS && likeness > companions->best;
    return likeness == LIKENESS_HIDDEN ||
           (likeness > LIKENESS_NONE && likeness == companions->best);
}
