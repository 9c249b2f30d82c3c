/* A profile names files as they lay on the machine that built the program. Go's directories are
 * found without running `go`, which may download a toolchain when it starts. */
#include "request/source_search.h"

#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <sys/stat.h>

struct search {
    struct arena *arena;
    const struct source_options *options;
    source_candidates found;
};

/* What follows `directory` in `path`, or NULL if the path is not under it. */
static const char *path_under(const char *path, const char *directory)
{
    size_t length = strlen(directory);
    while (length && directory[length - 1] == '/')
        length--;
    return strncmp(path, directory, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

static bool is_allowed(const struct source_options *options, const char *real_path)
{
    char root[PATH_MAX];
    for (size_t i = 0; options->is_confined && i < options->source_paths.count; i++)
        if (realpath(options->source_paths.items[i], root) && path_under(real_path, root))
            return true;
    return !options->is_confined;
}

static void try_path(struct search *search, const char *directory, const char *rest, bool is_guess)
{
    SCOPED(buffer_release) struct buffer path = {0};
    buffer_printf(&path, "%s/%s", directory, rest);
    char real_path[PATH_MAX];
    struct stat status;
    if (stat(buffer_text(&path), &status) == 0 && S_ISREG(status.st_mode) &&
        realpath(buffer_text(&path), real_path) && is_allowed(search->options, real_path))
        VECTOR_PUSH(search->arena, &search->found,
                    (struct source_candidate){arena_text(search->arena, real_path), is_guess});
}

/* Tries "a/b/c.go", "b/c.go" and "c.go". */
static void try_endings(struct search *search, const char *directory, const char *file,
                        bool are_guesses)
{
    try_path(search, directory, file, false);
    for (const char *slash = strchr(file, '/'); slash; slash = strchr(slash + 1, '/'))
        try_path(search, directory, slash + 1, are_guesses);
}

static const char *trimmed(const struct source_options *options, const char *file)
{
    for (size_t i = 0; i < options->trim_paths.count; i++)
        if (path_under(file, options->trim_paths.items[i]))
            return path_under(file, options->trim_paths.items[i]);
    return file;
}

static const char *module_cache(struct arena *arena)
{
    const char *cache = getenv("GOMODCACHE"), *go_path = getenv("GOPATH"), *home = getenv("HOME");
    if (!text_is_empty(cache))
        return cache;
    if (!text_is_empty(go_path))
        return arena_printf(arena, "%.*s/pkg/mod", (int)strcspn(go_path, ":"), go_path);
    return arena_printf(arena, "%s/go/pkg/mod", home ? home : "");
}

/* `file` is ".../pkg/mod/MODULE@VERSION/FILE", or "MODULE@VERSION/FILE" after -trimpath. The cache
 * spells the capitals of a module as "!a". */
static void try_module_cache(struct search *search, const char *file)
{
    const char *marker = strstr(file, "/pkg/mod/");
    const char *module = marker ? marker + strlen("/pkg/mod/") : file;
    const char *version = strstr(module, "@v");
    if (!version)
        return;
    const char *inside = version + strcspn(version, "/");
    SCOPED(buffer_release) struct buffer rest = {0};
    for (const char *at = module; at < inside; at++) {
        buffer_repeat(&rest, '!', isupper((unsigned char)*at) != 0);
        buffer_add_char(&rest, (char)tolower((unsigned char)*at));
    }
    buffer_add_text(&rest, inside);
    try_path(search, module_cache(search->arena), buffer_text(&rest), false);
}

static const char *go_root(struct arena *arena)
{
    const char *root = getenv("GOROOT"), *path = getenv("PATH");
    if (!text_is_empty(root))
        return root;
    text_vector directories = text_split(arena, path ? path : "", ':');
    for (size_t i = 0; i < directories.count; i++) {
        char program[PATH_MAX];
        if (realpath(arena_printf(arena, "%s/go", directories.items[i]), program) &&
            text_ends_with(program, "/bin/go"))
            return arena_text_part(arena, program, strlen(program) - strlen("/bin/go"));
    }
    return "/usr/local/go";
}

/* `file` is ".../src/net/http/server.go", or "net/http/server.go" after -trimpath. */
static void try_go_root(struct search *search, const char *file)
{
    const char *rest = file;
    for (const char *marker = file; (marker = strstr(marker, "/src/")); marker++)
        rest = marker + strlen("/src/");
    if (strchr(rest, '/'))
        try_path(search, arena_printf(search->arena, "%s/src", go_root(search->arena)), rest,
                 false);
}

source_candidates source_search(struct arena *arena, const struct source_options *options,
                                const char *file)
{
    struct search search = {arena, options};
    if (!*file || strlen(file) >= PATH_MAX)
        return search.found;
    char *slashed = arena_text(arena, file); /* it may have been built on Windows */
    for (char *at = slashed; (at = strchr(at, '\\'));)
        *at = '/';
    const char *rest = trimmed(options, slashed);

    if (rest == slashed && *rest == '/')
        try_path(&search, "", rest, false);
    try_module_cache(&search, slashed);
    try_go_root(&search, slashed);
    source_candidates recorded = search.found;

    /* What the user named comes first, but a dependency's "server.go" is not the user's. */
    search.found = (source_candidates){0};
    for (size_t i = 0; i < options->source_paths.count; i++)
        try_endings(&search, options->source_paths.items[i], rest,
                    recorded.count || strstr(rest, "@v"));
    for (size_t i = 0; i < recorded.count; i++)
        VECTOR_PUSH(arena, &search.found, recorded.items[i]);
    try_endings(&search, ".", rest, true);
    return search.found;
}
