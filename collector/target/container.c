#include "collector/target/container.h"

#include "base/clock.h"
#include "base/text.h"

#include <math.h>

#define POD "__meta_kubernetes_pod_"

const char *container_key(struct arena *arena, const label_list *labels)
{
    const char *uid = labels_get(labels, POD "uid");
    return *uid ? arena_printf(arena, "%s/%s", uid, labels_get(labels, POD "container_name"))
                : NULL;
}

/* A Kubernetes quantity, in which "m" is a thousandth and not, as in our sizes, a million. */
int64_t container_memory_limit_bytes(const label_list *labels)
{
    static const struct {
        const char *suffix;
        double factor;
    } units[] = {{"", 1},        {"m", 1e-3},    {"k", 1e3},     {"M", 1e6},     {"G", 1e9},
                 {"T", 1e12},    {"P", 1e15},    {"E", 1e18},    {"Ki", 0x1p10}, {"Mi", 0x1p20},
                 {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"Pi", 0x1p50}, {"Ei", 0x1p60}};
    char *suffix;
    double number = strtod(labels_get(labels, POD "container_memory_limit"), &suffix);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        double bytes = number * units[i].factor;
        if (text_equal(suffix, units[i].suffix) && bytes >= 1 && bytes < 0x1p62)
            return llround(bytes);
    }
    return 0;
}

bool container_is_sidecar(const label_list *labels)
{
    return text_equal(labels_get(labels, POD "container_sidecar"), "true");
}

bool container_has_lost_ip(const label_list *labels)
{
    return text_starts_with(labels_get(labels, "__address__"), NO_POD_IP);
}

bool container_before_failure(struct arena *arena, const label_list *labels, label_list *out)
{
    if (!text_equal(labels_get(labels, POD "phase"), "Failed"))
        return false;
    labels_merge(arena, out, labels);
    labels_set(arena, out, POD "phase", "Running");
    labels_set(arena, out, POD "ready", "true");
    return true;
}

static const char *state_label(struct arena *arena, const label_list *labels, const char *state,
                               const char *name)
{
    return labels_get(labels, arena_printf(arena, POD "container_%s_%s", state, name));
}

void container_add_terminations(struct arena *arena, const label_list *labels,
                                container_termination_list *out)
{
    static const char *const states[] = {"last_terminated", "terminated"};
    SCOPED(arena_release) struct arena scratch = {0};
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        const char *finished = state_label(&scratch, labels, states[i], "finished_at");
        if (!*finished)
            continue;
        struct termination termination = {
            .reason = state_label(&scratch, labels, states[i], "reason"),
            .exit_code = strtol(state_label(&scratch, labels, states[i], "exit_code"), NULL, 10),
            .restart_count = strtol(labels_get(labels, POD "container_restart_count"), NULL, 10)};
        error_free(time_parse(finished, 0, &termination.time_unix_ns));
        const char *key = container_key(arena, labels);
        /* The kubelet writes 1970 for a container that never started. */
        if (key && termination.time_unix_ns > 0)
            VECTOR_PUSH(arena, out, (struct container_termination){key, termination});
    }
}
