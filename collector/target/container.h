/* What Kubernetes says of the container behind a target, read from the labels of its address. */
#pragma once

#include "collector/labels.h"
#include "store/store.h"

/* Names one container of one pod; NULL for an address that is none. */
const char *container_key(struct arena *arena, const label_list *labels);

/* 0 if there is none. */
int64_t container_memory_limit_bytes(const label_list *labels);

/* Whether it is a mesh's proxy or the like, beside the pod's own program. */
bool container_is_sidecar(const label_list *labels);

bool container_has_lost_ip(const label_list *labels);

/* If its pod has failed, gives the labels that it had while it ran. */
bool container_before_failure(struct arena *arena, const label_list *labels, label_list *out);

struct container_termination {
    const char *container;          /* its key */
    struct termination termination; /* without a service and an instance */
};
typedef VECTOR(struct container_termination) container_termination_list;

/* Adds the ends that the pod remembers, the earlier first. Keeps pointers into the labels. */
void container_add_terminations(struct arena *arena, const label_list *labels,
                                container_termination_list *out);
