/* Makes the benchmarks' inputs, and times their floor.
 *
 *   workload files DIR SITES RELEASES PROCESSES SNAPSHOTS SECONDS   DIR/vN/iN/NNNNN.pb.gz
 *   workload store DB  SITES RELEASES PROCESSES SNAPSHOTS SECONDS   the same, put as scrapes
 *   workload fleet DB SERVICES SECONDS                              as in fleet.h
 *   workload inflate TIMES FILE...
 *
 * Each release has PROCESSES processes of SNAPSHOTS snapshots, SECONDS apart; the last ends now.
 * With `shifting` after those, stacks and lines change from release to release. */
#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "bench/workload/fleet.h"
#include "bench/workload/program.h"
#include "profile/gzip.h"
#include "profile/parse.h"
#include "store/write.h"

struct shape {
    int64_t sites, releases, processes, snapshots, seconds;
};

struct destination {
    const char *directory;
    struct store *store;
};

static struct error *emit(const struct destination *to, int64_t release, int64_t instance,
                          int64_t snapshot, const struct profile *profile)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const char *release_name = arena_printf(&scratch, "v%d", (int)release + 1),
               *instance_name = arena_printf(&scratch, "i%d", (int)instance);
    if (to->store) {
        struct put_result put_result;
        struct origin origin = {TRANSPORT_SCRAPE, "service", instance_name,
                                .time_unix_ns = profile->time_unix_ns, .release = release_name};
        return store_put(to->store, &origin, profile, &put_result);
    }
    SCOPED(buffer_release) struct buffer content = {0};
    const char *path = arena_printf(&scratch, "%s/%s/%s/%05d.pb.gz", to->directory, release_name,
                                    instance_name, (int)snapshot);
    TRY(profile_write(profile, &content));
    TRY(file_make_parents(path));
    return file_write(path, buffer_bytes(&content));
}

static struct error *run_release(const struct destination *to, const struct shape *shape,
                                 const struct stack_table *program, int64_t release,
                                 int64_t start_unix_ns)
{
    enum { BATCH_COUNT = 5000 };
    SCOPED(arena_release) struct arena arena = {0};
    struct simulated_process *processes =
        ARENA_ARRAY(&arena, struct simulated_process, (size_t)shape->processes);
    for (int64_t i = 0; i < shape->processes; i++)
        processes[i] = process_start(&arena, program, (uint64_t)(release * shape->processes + i));
    int64_t count = shape->snapshots * shape->processes;
    for (int64_t done = 0; done < count; done++) {
        int64_t snapshot = done / shape->processes, instance = done % shape->processes;
        if (to->store && done % BATCH_COUNT == 0)
            TRY(store_begin(to->store));
        process_advance(&processes[instance], shape->seconds);
        processes[instance].profile.time_unix_ns =
            start_unix_ns + snapshot * shape->seconds * SECOND_NS + instance * MILLISECOND_NS;
        TRY(emit(to, release, instance, snapshot, &processes[instance].profile));
        if (to->store && ((done + 1) % BATCH_COUNT == 0 || done + 1 == count))
            TRY(store_commit(to->store));
    }
    return NULL;
}

static struct error *generate(bool is_store, char **arguments)
{
    struct shape shape;
    int64_t *const fields[] = {&shape.sites, &shape.releases, &shape.processes, &shape.snapshots,
                               &shape.seconds};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        TRY(count_parse(arguments[1 + i], fields[i]));
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(store_close) struct store *store = NULL;
    if (is_store)
        TRY(store_open(arguments[0], STORE_CREATE, &store));
    struct stack_table program = program_new(&arena, (size_t)shape.sites);
    int64_t release_ns = shape.snapshots * shape.seconds * SECOND_NS,
            first_ns = clock_unix_ns() - shape.releases * release_ns;
    for (int64_t release = 0; release < shape.releases; release++) {
        if (release && arguments[1 + COUNT_OF(fields)])
            program_edit(&arena, &program, hash_mix((uint64_t)release));
        TRY(run_release(&(struct destination){arguments[0], store}, &shape, &program, release,
                        first_ns + release * release_ns));
    }
    return NULL;
}

static struct error *generate_fleet(char **arguments)
{
    int64_t service_count, seconds;
    TRY(count_parse(arguments[1], &service_count));
    TRY(count_parse(arguments[2], &seconds));
    SCOPED(store_close) struct store *store = NULL;
    TRY(store_open(arguments[0], STORE_CREATE, &store));
    return fleet_generate(store, service_count, MAX(seconds, 1));
}

static struct error *inflate_files(char **arguments)
{
    int64_t times;
    TRY(count_parse(*arguments++, &times));
    SCOPED(buffer_release) struct buffer plain = {0};
    for (; *arguments; arguments++) {
        SCOPED(buffer_release) struct buffer packed = {0};
        TRY(file_read(*arguments, GIB, &packed));
        for (int64_t i = 0; i < times; i++) {
            buffer_truncate(&plain, 0);
            TRY(gzip_inflate(buffer_bytes(&packed), GIB, &plain));
        }
    }
    return NULL;
}

static struct error *run(int count, char **arguments)
{
    if (count == 5 && text_equal(arguments[1], "fleet"))
        return generate_fleet(arguments + 2);
    if (count > 3 && text_equal(arguments[1], "inflate"))
        return inflate_files(arguments + 2);
    if ((count == 8 || (count == 9 && text_equal(arguments[8], "shifting"))) &&
        (text_equal(arguments[1], "files") || text_equal(arguments[1], "store")))
        return generate(text_equal(arguments[1], "store"), arguments + 2);
    return error_new(ERROR_USAGE, "usage: workload files|store PATH SITES RELEASES PROCESSES "
                                  "SNAPSHOTS SECONDS [shifting], workload fleet DB SERVICES "
                                  "SECONDS, or workload inflate TIMES FILE...");
}

int main(int count, char **arguments)
{
    SCOPED(error_release) struct error *error = run(count, arguments);
    if (error)
        log_message("%s", error->message);
    return error ? 2 : 0;
}
