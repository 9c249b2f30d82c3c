/* The places where a service states its own release. The store falls back on the binary's identity,
 * so a name that many builds would share, such as "latest" or "(devel)", is worse than none. */
#pragma once

#include "base/error.h"
#include "collector/labels.h"

/* The reply of a version URL: JSON, or one line of text. `field` is a path such as "data.version";
 * without it, the usual ones are tried. Fails with ERROR_BAD_INPUT, without quoting the reply. */
MUST_USE struct error *release_from_reply(struct arena *arena, struct bytes reply,
                                          const char *field, const char **out);

/* These give NULL if there is no name. */
const char *release_from_metric(struct arena *arena, const char *page, const char *metric,
                                const char *label);
const char *release_from_build_info(struct arena *arena, const char *page);

/* From the labels that Kubernetes discovery gives a target. */
const char *release_from_pod(struct arena *arena, const label_list *labels);
