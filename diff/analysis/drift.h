/* Drift: small rises that each pass and together do not. It is measured from an anchor. */
#pragma once

#include "store/store.h"

/* The anchor of releases->items[newest], among one service's: the last accepted release up to it
 * that was not rolled back, else the oldest of the last 20. */
size_t drift_find_anchor(const release_list *releases, size_t newest,
                         const acceptance_list *acceptances);

/* NULL if the release is not accepted. */
const struct acceptance *acceptance_find(const acceptance_list *acceptances, const char *release);
