#include "base/subprocess.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHUNK_BYTES = 65536, COMPLAINT_BYTES = 400, POLL_MS = 1000 };

static struct error *child_start(const struct subprocess_call *call, const int streams[3],
                                 pid_t *out)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 34
    /* libcurl's sockets stay open across exec, so a child would hold targets' connections. */
    posix_spawn_file_actions_addclosefrom_np(&actions, 3);
#endif
    /* The collector blocks and ignores signals, which a child would inherit. */
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                 (call->kills_descendants ? POSIX_SPAWN_SETPGROUP : 0));
    const char *name = call->arguments[0];
    int fault =
        posix_spawnp(out, name, &actions, &attributes, (char *const *)call->arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (fault == ENOENT && call->package)
        return error_new(ERROR_UNSUPPORTED, "the program %s is missing; install the package %s",
                         name, call->package);
    errno = fault;
    return fault ? error_from_errno("cannot run %s", name) : NULL;
}

static struct error *timed_out(const struct subprocess_call *call)
{
    return error_new(ERROR_TIMEOUT, "%s ran past the limit of %s", call->arguments[0],
                     duration_format(call->timeout_ns).text);
}

static struct error *child_read(const struct subprocess_call *call, int output, int64_t deadline_ns,
                                struct buffer *out)
{
    for (size_t total = 0;;) {
        int64_t left_ms = (deadline_ns - clock_monotonic_ns()) / MILLISECOND_NS;
        if (left_ms <= 0)
            return timed_out(call);
        struct pollfd wait = {.fd = output, .events = POLLIN};
        if (poll(&wait, 1, (int)MIN(left_ms, POLL_MS)) <= 0)
            continue;
        ssize_t got = read(output, buffer_reserve(out, CHUNK_BYTES), CHUNK_BYTES);
        if (got <= 0)
            return got ? error_from_errno("cannot read from %s", call->arguments[0]) : NULL;
        buffer_advance(out, (size_t)got);
        total += (size_t)got;
        if (total > call->max_output_bytes)
            return error_new(ERROR_TOO_LARGE, "%s wrote more than the limit of %zu bytes",
                             call->arguments[0], call->max_output_bytes);
    }
}

static struct error *child_wait(const struct subprocess_call *call, pid_t child,
                                int64_t deadline_ns, int *status)
{
    while (waitpid(child, status, WNOHANG) == 0) {
        if (clock_monotonic_ns() > deadline_ns)
            return timed_out(call);
        poll(NULL, 0, 2);
    }
    return NULL;
}

static struct error *child_failure(const struct subprocess_call *call, int status, int complaints)
{
    char text[COMPLAINT_BYTES + 1] = "";
    ssize_t length = pread(complaints, text, COMPLAINT_BYTES, 0);
    while (length > 0 && text[length - 1] == '\n')
        text[--length] = '\0';
    return error_new(ERROR_IO, "%s %s %d%s%s", call->arguments[0],
                     WIFEXITED(status) ? "exited with status" : "was ended by signal",
                     WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status), *text ? ": " : "",
                     text);
}

struct error *subprocess_run(const struct subprocess_call *call, struct buffer *out)
{
    /* Input and complaints are files in memory, so only one pipe is left and nothing can deadlock.
     */
    SCOPED(descriptor_close) int input = memfd_create("input", MFD_CLOEXEC);
    SCOPED(descriptor_close) int complaints = memfd_create("complaints", MFD_CLOEXEC);
    int ends[2];
    if (input < 0 || complaints < 0 ||
        (call->input.size &&
         pwrite(input, call->input.data, call->input.size, 0) != (ssize_t)call->input.size) ||
        pipe2(ends, O_CLOEXEC) != 0)
        return error_from_errno("cannot run %s", call->arguments[0]);
    SCOPED(descriptor_close) int output = ends[0];
    pid_t child = 0;
    struct error *error = child_start(call, (const int[]){input, ends[1], complaints}, &child);
    close(ends[1]);
    if (error)
        return error;
    int64_t deadline_ns = clock_monotonic_ns() + call->timeout_ns;
    int status = 0;
    error = child_read(call, output, deadline_ns, out);
    if (!error)
        error = child_wait(call, child, deadline_ns, &status);
    if (error) {
        kill(call->kills_descendants ? -child : child, SIGKILL);
        waitpid(child, &status, 0);
        return error;
    }
    return status ? child_failure(call, status, complaints) : NULL;
}
