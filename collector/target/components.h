/* The names of services that are components of one Kubernetes application.
 *
 * A component is the service APPLICATION if it is the only one when it is first seen, and otherwise
 * APPLICATION-COMPONENT. The choice is stored with its targets, so that a service keeps its name
 * when other components come and go. Thread-safe. */
#pragma once

#include "base/map.h"
#include "store/store.h"

#include <pthread.h>

/* The presets set these. They count while the label `service` is still the application's name. */
#define APPLICATION_LABEL "__application__"
#define COMPONENT_LABEL "__component__"

struct component {
    const char *application, *name; /* the name is "" for pods that state none */
};
typedef VECTOR(struct component) component_list;

/* Begin with {PTHREAD_MUTEX_INITIALIZER}. */
struct component_names {
    pthread_mutex_t mutex;
    struct arena arena;
    struct interner choices; /* "SERVICE\nCOMPONENT" */
    struct interner taken;   /* their services, and the applications of those */
};

/* Takes up the choices of earlier runs. */
void component_names_resume(struct component_names *names, const target_list *history);

/* The service of a component, or NULL if that has yet to be chosen. */
const char *component_names_find(struct component_names *names, struct arena *arena,
                                 struct component component);

/* Chooses for the new components that one discovery found, each of which it lists once. */
void component_names_choose(struct component_names *names, const component_list *found);

void component_names_release(struct component_names *names);
