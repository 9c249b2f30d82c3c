/* A target is one instance of a service, with the URLs at which it is asked for its profiles, its
 * gauges and its release. The command line and discovery both come down to a list of them. */
#pragma once

#include "base/map.h"
#include "collector/options.h"
#include "collector/target/components.h"
#include "collector/target/container.h"
#include "collector/target/jobs.h"

/* In order of preference. */
enum gauge_source { GAUGES_FROM_PAGE, GAUGES_FROM_VARS, GAUGES_FROM_TEXT_HEAP, GAUGE_SOURCE_COUNT };

struct target {
    struct arena arena; /* holds all of it but `client` */
    const char *service, *instance;
    struct label_set labels;
    const char *release; /* from a label or the pod; or NULL */
    enum release_source release_source;
    VECTOR(struct endpoint) endpoints;
    const char *gauge_urls[GAUGE_SOURCE_COUNT], *release_url; /* or NULL */
    const char *release_field, *release_metric, *request_counter;
    int64_t interval_ns, timeout_ns;
    int64_t memstats_interval_ns, fast_interval_ns; /* 0 is off */
    const struct http_client *client;               /* its job's */

    /* From Kubernetes; or NULL and 0. */
    const char *container, *component;
    int64_t memory_limit_bytes;
};
typedef VECTOR(struct target *) target_vector;

/* Equal for two targets that differ at most in `client` and `memory_limit_bytes`. */
uint64_t target_hash(const struct target *target);

void target_free(struct target *target);

/* Set the first three fields, and zero the rest. */
struct target_builder {
    const struct collector_options *options;
    const struct job *job;
    struct component_names *components; /* NULL leaves components together */
    struct arena arena;
    struct interner identities;              /* of `targets` */
    target_vector targets;                   /* to take them over, set the count to 0 */
    container_termination_list terminations; /* of every address, kept or not */
    struct target_builder
        *failed; /* the targets that failed pods were, to name their ends; or NULL */
};

/* Chooses the services of components that are new. For all of a job's addresses, before any is
 * added. */
void target_builder_name_components(struct target_builder *builder, const address_list *addresses);

/* Adds the job's profiles of one discovered address, as far as relabeling keeps them. One that
 * cannot be added is left out, and its error goes to *first_error if that is still NULL. */
void target_builder_add_discovered(struct target_builder *builder, const label_list *labels,
                                   struct error **first_error);

/* Adds the operands of the command line. */
MUST_USE struct error *target_builder_add_urls(struct target_builder *builder);

/* What both of these come down to. `profile` is NULL for a URL of the command line. Fails with
 * ERROR_USAGE for a second URL of one instance and kind. */
MUST_USE struct error *target_builder_add(struct target_builder *builder, const label_list *labels,
                                          struct url url, const struct profile_config *profile);

/* For SCOPED. */
void target_builder_release(struct target_builder *builder);

/* The job that the command line describes. It points into `options`. */
struct job job_from_options(const struct collector_options *options);
