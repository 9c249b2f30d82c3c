/* A current ClickHouse server for local-cluster.sh, from the library in the npm package chdb. That
 * holds `clickhouse local`, which serves the configured ports for as long as a query runs. */
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void *chdb_query_cmdline(int argc, char **argv);
const char *chdb_result_error(void *result);

int main(int argc, char **argv)
{
    const char *equals = argc == 2 ? strchr(argv[1], '=') : NULL;
    if (!equals || chdir(dirname(strdup(equals + 1))) != 0) {
        fputs("usage: chdb_server --config-file=/DIRECTORY/config.xml\n", stderr);
        return 2;
    }
    /* It would take <compression> for a client's switch. The rest is as in a server's own file. */
    static const char settings[] =
        "<yandex><compression remove=\"remove\"/><access_control_improvements>"
        "<table_engines_require_grant>false</table_engines_require_grant>"
        "</access_control_improvements></yandex>";
    mkdir("config.d", S_IRWXU);
    FILE *patch = fopen("config.d/local.xml", "w");
    if (!patch || fputs(settings, patch) < 0 || fclose(patch) != 0) {
        perror("config.d/local.xml");
        return 1;
    }
    char query[] =
        "SYSTEM START LISTEN HTTP; SYSTEM START LISTEN TCP;"
        "SELECT sleepEachRow(1) FROM numbers(3600) SETTINGS max_block_size = 1 FORMAT Null";
    char *arguments[] = {"clickhouse",          argv[1],   "--path=data",
                         "--log-level=warning", "--query", query};
    const char *error =
        chdb_result_error(chdb_query_cmdline(sizeof arguments / sizeof *arguments, arguments));
    if (error)
        fprintf(stderr, "%s\n", error);
    return error != NULL;
}
