/* A target's labels while they are being worked out. As in Prometheus, an empty label is an absent
 * one. Strings are not copied. */
#pragma once

#include "profile/profile.h"

/* The host in the address of a pod that has given up its IP. It is never polled. */
#define NO_POD_IP "no-pod-ip.invalid"

typedef VECTOR(struct label) label_list;

/* "" if absent. */
const char *labels_get(const label_list *labels, const char *key);

/* An empty `text` removes the label. */
void labels_set(struct arena *arena, label_list *labels, const char *key, const char *text);

/* Sets each of `from`. */
void labels_merge(struct arena *arena, label_list *labels, const label_list *from);

/* Sets the label PREFIX + NAME, with _ for each character of `name` that a label's cannot hold. */
void labels_set_prefixed(struct arena *arena, label_list *labels, const char *prefix,
                         const char *name, const char *text);

void labels_sort(label_list *labels);
