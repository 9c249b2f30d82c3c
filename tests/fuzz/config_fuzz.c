/* The collector's configuration, and the relabel rules that it holds. */
#include "collector/target/jobs.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

/* Such settings would have the loader read files of this machine. */
static bool names_other_files(const uint8_t *data, size_t size)
{
    static const char *const parts[] = {"_file", "files", "kube"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (memmem(data, size, parts[i], strlen(parts[i])))
            return true;
    return false;
}

static void job_apply(struct arena *arena, const struct job *job)
{
    label_list labels = {0};
    bool is_kept = false;
    REQUIRE(job->interval_ns > 0);
    labels_set(arena, &labels, "__address__", "127.0.0.1:6060");
    labels_set(arena, &labels, "__meta_team", "Shop");
    succeeds(relabel(arena, &job->rules, &labels, &is_kept));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (names_other_files(data, size))
        return 0;
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(config_free) struct config *config = NULL;
    if (succeeds(config_load(memory_file(&arena, data, size), &config)))
        for (size_t i = 0; i < config->jobs.count; i++)
            job_apply(&arena, &config->jobs.items[i]);
    return 0;
}
