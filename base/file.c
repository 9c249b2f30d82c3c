#include "base/file.h"

#include "base/clock.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

void descriptor_close(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static struct error *too_large(size_t max_bytes)
{
    return error_new(ERROR_TOO_LARGE, "the file is larger than the limit of %s",
                     value_format((double)max_bytes, "bytes").text);
}

struct error *file_read(const char *path, size_t max_bytes, struct buffer *out)
{
    SCOPED(descriptor_close)
    int file = text_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        return error_from_errno("cannot open");
    size_t known_bytes = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    if (known_bytes > max_bytes)
        return too_large(max_bytes);
    for (size_t total = 0;;) {
        size_t wanted = known_bytes && total <= known_bytes ? known_bytes + 1 - total : 65536;
        ssize_t got = read(file, buffer_reserve(out, wanted), wanted);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return got ? error_from_errno("cannot read") : NULL;
        buffer_advance(out, (size_t)got);
        total += (size_t)got;
        if (total > max_bytes)
            return too_large(max_bytes);
    }
}

struct error *file_read_text(struct arena *arena, const char *path, size_t max_bytes,
                             const char **out)
{
    SCOPED(buffer_release) struct buffer raw = {0};
    TRY(file_read(path, max_bytes, &raw));
    struct bytes text = text_decode(arena, buffer_bytes(&raw));
    if (memchr(text.data, '\0', text.size))
        return error_new(ERROR_BAD_INPUT, "this is not a text file");
    *out = (const char *)text.data;
    return NULL;
}

struct error *descriptor_write(int file, struct bytes content)
{
    for (size_t done = 0; done < content.size;) {
        ssize_t wrote = write(file, content.data + done, content.size - done);
        if (wrote < 0 && errno != EINTR)
            return error_from_errno("cannot write");
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return NULL;
}

static struct error *file_replace(const char *path, const struct stat *old, struct bytes content)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const char *temporary =
        arena_printf(&scratch, "%.*s.pprof-diff-%d-%llx", (int)(text_base_name(path) - path), path,
                     (int)getpid(), (unsigned long long)clock_monotonic_ns());
    SCOPED(descriptor_close)
    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return error_from_errno("cannot create");
    struct error *error = descriptor_write(file, content);
    if (!error && ((old && fchmod(file, old->st_mode & 0777) != 0) || fsync(file) != 0 ||
                   rename(temporary, path) != 0))
        error = error_from_errno("cannot write");
    if (error)
        unlink(temporary);
    return error;
}

/* The open descriptor that a path stands for, or -1. */
static int descriptor_named(const char *path)
{
    if (text_equal(path, "-") || text_equal(path, "/dev/stdout"))
        return STDOUT_FILENO;
    if (text_equal(path, "/dev/stderr"))
        return STDERR_FILENO;
    const char *number = text_starts_with(path, "/dev/fd/") ? path + strlen("/dev/fd/") : "";
    char *end;
    long descriptor = strtol(number, &end, 10);
    return *number && !*end && descriptor >= 0 && descriptor <= INT_MAX ? (int)descriptor : -1;
}

struct error *file_write(const char *path, struct bytes content)
{
    /* If that is a log, replacing the file would lose it. */
    if (descriptor_named(path) >= 0)
        return descriptor_write(descriptor_named(path), content);
    struct stat status;
    if (stat(path, &status) != 0)
        return file_replace(path, NULL, content);
    char resolved[PATH_MAX];
    if (S_ISREG(status.st_mode) && realpath(path, resolved))
        return file_replace(resolved, &status, content);
    SCOPED(descriptor_close) int file = open(path, O_WRONLY | O_CLOEXEC);
    return file < 0 ? error_from_errno("cannot open") : descriptor_write(file, content);
}

struct error *file_make_parents(const char *path)
{
    SCOPED(arena_release) struct arena scratch = {0};
    for (const char *slash = strchr(path + (*path == '/'), '/'); slash;
         slash = strchr(slash + 1, '/')) {
        const char *parent = arena_text_part(&scratch, path, (size_t)(slash - path));
        if (!file_is_directory(parent) && mkdir(parent, 0777) != 0 && errno != EEXIST)
            return error_from_errno("cannot create the directory %s", parent);
    }
    return NULL;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static int compare_versions(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

struct error *file_list(struct arena *arena, const char *directory, text_vector *out)
{
    DIR *stream = opendir(directory);
    if (!stream)
        return error_from_errno("cannot list");
    text_vector paths = {0};
    const char *separator = text_ends_with(directory, "/") ? "" : "/";
    for (const struct dirent *entry = readdir(stream); entry; entry = readdir(stream))
        if (entry->d_name[0] != '.')
            VECTOR_PUSH(arena, &paths,
                        arena_printf(arena, "%s%s%s", directory, separator, entry->d_name));
    closedir(stream);
    VECTOR_SORT(&paths, compare_versions);
    *out = paths;
    return NULL;
}

bool file_begins_as(const char *path, bool (*test)(struct bytes head))
{
    uint8_t head[FILE_HEAD_BYTES];
    SCOPED(descriptor_close)
    int file = file_is_regular(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = file < 0 ? 0 : read(file, head, sizeof head);
    return size > 0 && test((struct bytes){head, (size_t)size});
}
