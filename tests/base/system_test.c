#include "base/file.h"
#include "base/subprocess.h"
#include "base/units.h"
#include "tests/support/test.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *content_of(struct fixture *fixture, const char *path)
{
    const char *text;
    assert_ok(file_read_text(&fixture->arena, path, 100, &text));
    return text;
}

static void a_failed_write_leaves_the_old_file_whole(void **state)
{
    struct fixture *fixture = *state;
    const char *path = fixture_write(fixture, "report", bytes_of("old"));
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, limit.rlim_max});
    struct error *error = file_write(path, bytes_of("a longer report"));
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_error(error, ERROR_IO, "cannot write");
    assert_string_equal(content_of(fixture, path), "old");
    assert_int_equal(unlink(path), 0);
    assert_int_equal(rmdir(fixture->directory), 0); /* nothing was left behind */
    assert_int_equal(mkdir(fixture->directory, 0700), 0);
}

static void writing_follows_a_link_and_keeps_the_mode(void **state)
{
    struct fixture *fixture = *state;
    const char *path = fixture_write(fixture, "report", bytes_of("old")),
               *link = fixture_path(fixture, "link");
    assert_int_equal(chmod(path, 0600) | symlink(path, link), 0);
    assert_ok(file_write(link, bytes_of("new")));
    assert_string_equal(content_of(fixture, path), "new");
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

static void reading_stops_at_the_limit_even_without_a_size(void **state)
{
    SCOPED(buffer_release) struct buffer content = {0};
    assert_error(file_read("/dev/zero", 100000, &content), ERROR_TOO_LARGE, "limit");
    assert_error(file_read(fixture_path(*state, "none"), 1, &content), ERROR_NOT_FOUND,
                 "No such file");
}

static struct error *run(const char *script, int64_t timeout_ns, struct buffer *out)
{
    return subprocess_run(&(struct subprocess_call){(const char *const[]){"sh", "-c", script, NULL},
                                                    NULL, bytes_of("in"), timeout_ns, 1000},
                          out);
}

static void a_program_gives_its_output_or_says_why_not(void **state)
{
    (void)state;
    SCOPED(buffer_release) struct buffer out = {0};
    assert_ok(run("tr a-z A-Z", MINUTE_NS, &out));
    assert_string_equal(buffer_text(&out), "IN");
    assert_error(run("echo broken >&2; exit 3", MINUTE_NS, &out), ERROR_IO, "status 3: broken");
    assert_error(run("exec yes", MINUTE_NS, &out), ERROR_TOO_LARGE, "limit");
    assert_error(run("exec sleep 60", 50 * MILLISECOND_NS, &out), ERROR_TIMEOUT, "limit");
    assert_error(subprocess_run(
                     &(struct subprocess_call){
                         (const char *const[]){"no-such-dot", NULL}, "graphviz", {0}, MINUTE_NS, 1},
                     &out),
                 ERROR_UNSUPPORTED, "install the package graphviz");
}

static void a_pipeline_that_hangs_is_killed_whole(void **state)
{
    const char *path = fixture_path(*state, "fifo");
    assert_int_equal(mkfifo(path, 0600), 0);
    SCOPED(descriptor_close) int reader = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    SCOPED(buffer_release) struct buffer out = {0};
    const char *const arguments[] = {"sh", "-c", "exec 3>$0; sleep 600 | { echo on; cat; }", path,
                                     NULL};
    struct subprocess_call call = {arguments, .timeout_ns = MINUTE_NS, .kills_descendants = true};
    assert_error(subprocess_run(&call, &out), ERROR_TOO_LARGE, "limit");
    /* The FIFO hangs up once nothing is left to hold it open. */
    assert_int_equal(poll(&(struct pollfd){reader, POLLIN}, 1, 60000), 1);
}

static void a_program_inherits_no_descriptor(void **state)
{
    struct fixture *fixture = *state;
    SCOPED(descriptor_close) int kept = fcntl(STDERR_FILENO, F_DUPFD, 100);
    SCOPED(buffer_release) struct buffer out = {0};
    assert_ok(run(arena_printf(&fixture->arena, "test ! -e /dev/fd/%d", kept), MINUTE_NS, &out));
}

static void writing_to_a_descriptor_by_its_name_adds_to_its_file(void **state)
{
    struct fixture *fixture = *state;
    const char *path = fixture_write(fixture, "log", bytes_of("old ")), *text;
    SCOPED(descriptor_close) int log = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    assert_ok(file_write(arena_printf(&fixture->arena, "/dev/fd/%d", log), bytes_of("new")));
    assert_ok(file_read_text(&fixture->arena, path, KIB, &text));
    assert_string_equal(text, "old new");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_failed_write_leaves_the_old_file_whole),
        TEST(writing_follows_a_link_and_keeps_the_mode),
        TEST(reading_stops_at_the_limit_even_without_a_size),
        TEST(writing_to_a_descriptor_by_its_name_adds_to_its_file),
        TEST(a_program_gives_its_output_or_says_why_not),
        TEST(a_pipeline_that_hangs_is_killed_whole),
        TEST(a_program_inherits_no_descriptor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
