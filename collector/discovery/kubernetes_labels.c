#include "base/text.h"
#include "collector/discovery/kubernetes.h"
#include "store/store.h"

#define POD "__meta_kubernetes_pod_"

/* The last applied manifest, which can be large, and can hold the pod's environment. */
static const char skipped_annotation[] = "kubectl.kubernetes.io/last-applied-configuration";

static void set_member(struct arena *arena, label_list *labels, const char *key,
                       const json_t *object, const char *member)
{
    labels_set(arena, labels, key, arena_text(arena, json_get_text(object, member)));
}

static void set_each(struct arena *arena, label_list *labels, const char *prefix,
                     const char *presence_prefix, json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at);
        if (text_equal(name, skipped_annotation))
            continue;
        labels_set_prefixed(arena, labels, prefix, name,
                            arena_text(arena, json_string_value(json_object_iter_value(at))));
        labels_set_prefixed(arena, labels, presence_prefix, name, "true");
    }
}

/* The first object of an array whose member `key` is `text`, or else true. */
static const json_t *find_object(const json_t *array, const char *key, const char *text)
{
    const json_t *object;
    for (size_t i = 0; (object = json_array_get(array, i)); i++)
        if (text ? text_equal(json_get_text(object, key), text)
                 : json_is_true(json_object_get(object, key)))
            break;
    return object;
}

static const json_t *ready_condition(const json_t *status)
{
    return find_object(json_object_get(status, "conditions"), "type", "Ready");
}

static const char *readiness(const json_t *status)
{
    const char *word = json_get_text(ready_condition(status), "status");
    if (text_equal(word, "True"))
        return "true";
    return text_equal(word, "False") ? "false" : "unknown";
}

static label_list pod_labels(struct arena *arena, const json_t *pod)
{
    const json_t *metadata = json_object_get(pod, "metadata");
    const json_t *status = json_object_get(pod, "status");
    const json_t *controller =
        find_object(json_object_get(metadata, "ownerReferences"), "controller", NULL);
    label_list labels = {0};
    set_member(arena, &labels, "__meta_kubernetes_namespace", metadata, "namespace");
    set_member(arena, &labels, POD "name", metadata, "name");
    set_member(arena, &labels, POD "uid", metadata, "uid");
    set_member(arena, &labels, POD "ip", status, "podIP");
    set_member(arena, &labels, POD "host_ip", status, "hostIP");
    set_member(arena, &labels, POD "phase", status, "phase");
    set_member(arena, &labels, POD "node_name", json_object_get(pod, "spec"), "nodeName");
    set_member(arena, &labels, POD "controller_kind", controller, "kind");
    set_member(arena, &labels, POD "controller_name", controller, "name");
    labels_set(arena, &labels, POD "ready", readiness(status));
    set_each(arena, &labels, POD "label_", POD "labelpresent_",
             json_object_get(metadata, "labels"));
    set_each(arena, &labels, POD "annotation_", POD "annotationpresent_",
             json_object_get(metadata, "annotations"));
    return labels;
}

/* With room for the usual labels of a container and a port. */
static label_list labels_copy(struct arena *arena, const label_list *labels)
{
    enum { MORE_COUNT = 10 };
    label_list copy = {0};
    VECTOR_RESERVE(arena, &copy, labels->count + MORE_COUNT);
    memcpy(copy.items, labels->items, labels->count * sizeof *labels->items);
    copy.count = labels->count;
    return copy;
}

static const char *number_text(struct arena *arena, const json_t *object, const char *member)
{
    const json_t *number = json_object_get(object, member);
    return number ? arena_printf(arena, "%lld", json_integer_value(number)) : "";
}

static const char *memory_limit(const json_t *object)
{
    return json_get_text(json_object_get(json_object_get(object, "resources"), "limits"), "memory");
}

static void set_termination(struct arena *arena, label_list *labels, const char *prefix,
                            const json_t *terminated, const char *reason, const char *default_time)
{
    if (!terminated)
        return;
    labels_set_prefixed(arena, labels, prefix, "reason", arena_text(arena, reason));
    labels_set_prefixed(arena, labels, prefix, "exit_code",
                        number_text(arena, terminated, "exitCode"));
    labels_set_prefixed(arena, labels, prefix, "finished_at",
                        arena_text(arena, json_get_text(terminated, "finishedAt") ?: default_time));
}

static void set_terminations(struct arena *arena, label_list *labels, const json_t *pod,
                             const json_t *status)
{
    const json_t *last = json_object_get(json_object_get(status, "lastState"), "terminated");
    set_termination(arena, labels, POD "container_last_terminated_", last,
                    json_get_text(last, "reason"), NULL);
    const json_t *current = json_object_get(json_object_get(status, "state"), "terminated");
    const char *reason = json_get_text(current, "reason");
    if (!text_equal(reason, TERMINATION_OUT_OF_MEMORY)) {
        /* Whatever its exit code, a container that was told to stop did not die. */
        if (json_get_text(json_object_get(pod, "metadata"), "deletionTimestamp"))
            return;
        reason = json_get_text(json_object_get(pod, "status"), "reason") ?: reason; /* Evicted */
    }
    /* The kubelet gives no time for a container that it lost sight of, as in an eviction. */
    const json_t *ready = ready_condition(json_object_get(pod, "status"));
    set_termination(arena, labels, POD "container_terminated_", current, reason,
                    text_equal(json_get_text(ready, "status"), "False")
                        ? json_get_text(ready, "lastTransitionTime")
                        : NULL);
}

/* The order in which a pod's containers are listed. */
enum container_role { CONTAINER_DEFAULT, CONTAINER_ORDINARY, CONTAINER_SIDECAR, CONTAINER_INIT };

static enum container_role role_of(const label_list *common, const json_t *container, bool is_init)
{
    static const char *const sidecars[] = {
        "istio-proxy",  "linkerd-proxy",   "envoy",        "envoy-sidecar",   "consul-dataplane",
        "kuma-sidecar", "queue-proxy",     "daprd",        "cloud-sql-proxy", "cloudsql-proxy",
        "vault-agent",  "kube-rbac-proxy", "oauth2-proxy", "otc-container"};
    const char *name = json_get_text(container, "name");
    if (is_init)
        return text_equal(json_get_text(container, "restartPolicy"), "Always") ? CONTAINER_SIDECAR
                                                                               : CONTAINER_INIT;
    if (text_equal(name,
                   labels_get(common, POD "annotation_kubectl_kubernetes_io_default_container")))
        return CONTAINER_DEFAULT;
    for (size_t i = 0; i < COUNT_OF(sidecars); i++)
        if (text_equal(name, sidecars[i]))
            return CONTAINER_SIDECAR;
    return CONTAINER_ORDINARY;
}

static void add_container(struct arena *arena, label_list labels, const json_t *pod,
                          const json_t *container, const json_t *status, address_list *out)
{
    set_member(arena, &labels, POD "container_name", container, "name");
    set_member(arena, &labels, POD "container_image", container, "image");
    set_member(arena, &labels, POD "container_id", status, "containerID");
    /* The status has the limit that is in force after a resize. */
    labels_set(arena, &labels, POD "container_memory_limit",
               arena_text(arena, memory_limit(status) ?: memory_limit(container)
                                     ?: memory_limit(json_object_get(pod, "spec"))));
    labels_set(arena, &labels, POD "container_restart_count",
               number_text(arena, status, "restartCount"));
    set_terminations(arena, &labels, pod, status);

    const char *ip = labels_get(&labels, POD "ip");
    const char *host = !*ip ? NO_POD_IP : strchr(ip, ':') ? arena_printf(arena, "[%s]", ip) : ip;
    const json_t *ports = json_object_get(container, "ports");
    size_t count = MAX(json_array_size(ports), 1);
    for (size_t i = 0; i < count; i++) {
        const json_t *port = json_array_get(ports, i);
        const char *number = number_text(arena, port, "containerPort");
        label_list own = i + 1 < count ? labels_copy(arena, &labels) : labels;
        set_member(arena, &own, POD "container_port_name", port, "name");
        set_member(arena, &own, POD "container_port_protocol", port, "protocol");
        labels_set(arena, &own, POD "container_port_number", number);
        labels_set(arena, &own, "__address__",
                   port ? arena_printf(arena, "%s:%s", host, number) : host);
        VECTOR_PUSH(arena, out, own);
    }
}

static void add_containers(struct arena *arena, const label_list *common, const json_t *pod,
                           bool is_init, enum container_role role, address_list *out)
{
    const json_t *containers =
        json_object_get(json_object_get(pod, "spec"), is_init ? "initContainers" : "containers");
    const json_t *statuses = json_object_get(
        json_object_get(pod, "status"), is_init ? "initContainerStatuses" : "containerStatuses");
    for (size_t i = 0; i < json_array_size(containers); i++) {
        const json_t *container = json_array_get(containers, i);
        if (role_of(common, container, is_init) != role)
            continue;
        label_list labels = labels_copy(arena, common);
        labels_set(arena, &labels, POD "container_init", is_init ? "true" : "false");
        labels_set(arena, &labels, POD "container_sidecar",
                   role == CONTAINER_SIDECAR ? "true" : "");
        add_container(arena, labels, pod, container,
                      find_object(statuses, "name", json_get_text(container, "name")), out);
    }
}

void pod_add_addresses(struct arena *arena, const json_t *pod, address_list *out)
{
    const json_t *status = json_object_get(pod, "status");
    if (text_is_empty(json_get_text(status, "podIP")) &&
        !text_equal(json_get_text(status, "phase"), "Failed"))
        return;
    label_list common = pod_labels(arena, pod);
    for (enum container_role role = CONTAINER_DEFAULT; role <= CONTAINER_INIT; role++) {
        add_containers(arena, &common, pod, false, role, out);
        add_containers(arena, &common, pod, true, role, out);
    }
}
