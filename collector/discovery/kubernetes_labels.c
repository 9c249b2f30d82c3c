#include "base/text.h"
#include "collector/discovery/kubernetes.h"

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

static const char *readiness(const json_t *status)
{
    const json_t *ready = find_object(json_object_get(status, "conditions"), "type", "Ready");
    const char *word = json_get_text(ready, "status");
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

/* With room for the labels of a container and a port. */
static label_list labels_copy(struct arena *arena, const label_list *labels)
{
    enum { MORE_COUNT = 8 };
    label_list copy = {0};
    VECTOR_RESERVE(arena, &copy, labels->count + MORE_COUNT);
    memcpy(copy.items, labels->items, labels->count * sizeof *labels->items);
    copy.count = labels->count;
    return copy;
}

static void add_container(struct arena *arena, const label_list *common, const json_t *container,
                          const json_t *statuses, address_list *out)
{
    const char *ip = labels_get(common, POD "ip"), *name = json_get_text(container, "name");
    const char *host = strchr(ip, ':') ? arena_printf(arena, "[%s]", ip) : ip;
    const json_t *ports = json_object_get(container, "ports");
    for (size_t i = 0; i < MAX(json_array_size(ports), 1); i++) {
        const json_t *port = json_array_get(ports, i);
        const char *number =
            arena_printf(arena, "%lld", json_integer_value(json_object_get(port, "containerPort")));
        label_list labels = labels_copy(arena, common);
        set_member(arena, &labels, POD "container_name", container, "name");
        set_member(arena, &labels, POD "container_image", container, "image");
        set_member(arena, &labels, POD "container_id", find_object(statuses, "name", name),
                   "containerID");
        set_member(arena, &labels, POD "container_port_name", port, "name");
        set_member(arena, &labels, POD "container_port_protocol", port, "protocol");
        labels_set(arena, &labels, POD "container_port_number", port ? number : "");
        labels_set(arena, &labels, "__address__",
                   port ? arena_printf(arena, "%s:%s", host, number) : host);
        VECTOR_PUSH(arena, out, labels);
    }
}

void pod_add_addresses(struct arena *arena, const json_t *pod, address_list *out)
{
    static const struct {
        const char *containers, *statuses, *is_init;
    } lists[] = {{"containers", "containerStatuses", "false"},
                 {"initContainers", "initContainerStatuses", "true"}};
    const json_t *status = json_object_get(pod, "status");
    if (text_is_empty(json_get_text(status, "podIP")))
        return;
    label_list common = pod_labels(arena, pod);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const json_t *containers =
            json_object_get(json_object_get(pod, "spec"), lists[i].containers);
        labels_set(arena, &common, POD "container_init", lists[i].is_init);
        for (size_t j = 0; j < json_array_size(containers); j++)
            add_container(arena, &common, json_array_get(containers, j),
                          json_object_get(status, lists[i].statuses), out);
    }
}
