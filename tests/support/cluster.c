#include "tests/support/cluster.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The keeper prints a line, and stops the cluster when its input ends, as it does even if the test
 * program crashes. */
static const char keeper_script[] =
    "directory=$(mktemp -d); \"$0\" start \"$directory\" || echo $?;"
    "trap '' INT TERM; cat; \"$0\" stop \"$directory\"; rm -rf \"$directory\"";

static struct {
    pid_t keeper;
    int socket;
    char line[256];
    unsigned database_count;
} cluster;

static void cluster_stop(void)
{
    close(cluster.socket);
    waitpid(cluster.keeper, NULL, 0);
}

static void cluster_start(void)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    char script[] = TESTS_DIRECTORY "/../deploy/clickhouse/local-cluster.sh";
    char *arguments[] = {"sh", "-c", (char *)keeper_script, script, NULL};
    assert_int_equal(posix_spawnp(&cluster.keeper, "sh", &actions, NULL, arguments, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    cluster.socket = ends[0];
    assert_int_equal(atexit(cluster_stop), 0);
    assert_true(read(cluster.socket, cluster.line, sizeof cluster.line - 1) > 0);
    cluster.line[strcspn(cluster.line, "\n")] = '\0';
}

const char *test_cluster_url(struct arena *arena)
{
    if (!cluster.keeper)
        cluster_start();
    if (text_equal(cluster.line, "3"))
        skip_without("ClickHouse, installed or offered by apt");
    assert_contains(cluster.line, "clickhouse://");
    return arena_printf(arena, "%s_%u", cluster.line, ++cluster.database_count);
}

size_t test_ship_with(struct store *store, const struct ship_options *options)
{
    struct shipper *shipper;
    assert_ok(shipper_open(store, options, &shipper));
    struct ship_progress progress = {0};
    while (!progress.is_done)
        assert_ok(shipper_step(shipper, 0, &progress));
    shipper_close(&shipper);
    return progress.snapshot_count;
}

size_t test_ship(struct store *store, const char *url)
{
    return test_ship_with(store, &(struct ship_options){url});
}
