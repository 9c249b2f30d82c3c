/* The parts of Kubernetes discovery that need no connection. */
#pragma once

#include "base/json.h"
#include "collector/discovery/provider.h"

/* Adds an address for each port of each container of a pod, with Prometheus's labels and a few on
 * limits and terminations. The pod's own containers come before its sidecars. A pod without
 * an IP has none, unless it has failed: then its host is NO_POD_IP. */
void pod_add_addresses(struct arena *arena, const json_t *pod, address_list *out);

struct cluster_access {
    const char *server;    /* a URL */
    const char *namespace; /* the collector's own, or NULL */
    struct http_client client;
};

/* From the current context of a kubeconfig file. Errors name the file. */
MUST_USE struct error *cluster_access_from_file(struct arena *arena, const char *path,
                                                struct cluster_access *out);

/* From the environment and the service account of the pod that the collector runs in. */
MUST_USE struct error *cluster_access_from_pod(struct arena *arena, struct cluster_access *out);
