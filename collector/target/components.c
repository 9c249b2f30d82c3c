#include "collector/target/components.h"

#include "base/text.h"

static const char *choice_key(struct arena *arena, const char *service, const char *component)
{
    return arena_printf(arena, "%s\n%s", service, component);
}

static const char *long_name(struct arena *arena, struct component component)
{
    return *component.name ? arena_printf(arena, "%s-%s", component.application, component.name)
                           : component.application;
}

static void remember(struct component_names *names, const char *service, const char *component)
{
    SCOPED(arena_release) struct arena scratch = {0};
    interner_add_text(&names->arena, &names->choices, choice_key(&scratch, service, component));
    interner_add_text(&names->arena, &names->taken, service);
    const char *suffix = arena_printf(&scratch, "-%s", component);
    if (text_ends_with(service, suffix))
        interner_add_text(&names->arena, &names->taken,
                          arena_text_part(&scratch, service, strlen(service) - strlen(suffix)));
}

void component_names_resume(struct component_names *names, const target_list *history)
{
    for (size_t i = 0; i < history->count; i++)
        if (history->items[i].component)
            remember(names, history->items[i].service, history->items[i].component);
}

static const char *find_choice(const struct component_names *names, struct arena *arena,
                               struct component component)
{
    const char *const services[] = {long_name(arena, component), component.application};
    for (size_t i = 0; i < COUNT_OF(services); i++)
        if (interner_find_text(&names->choices, choice_key(arena, services[i], component.name)) !=
            NO_INDEX)
            return services[i];
    return NULL;
}

const char *component_names_find(struct component_names *names, struct arena *arena,
                                 struct component component)
{
    pthread_mutex_lock(&names->mutex);
    const char *service = find_choice(names, arena, component);
    pthread_mutex_unlock(&names->mutex);
    return service;
}

void component_names_choose(struct component_names *names, const component_list *found)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct component *end = found->items + found->count;
    pthread_mutex_lock(&names->mutex);
    for (const struct component *own = found->items; own < end; own++) {
        bool is_alone = interner_find_text(&names->taken, own->application) == NO_INDEX;
        for (const struct component *other = found->items; is_alone && other < end; other++)
            is_alone = other == own || !text_equal(other->application, own->application);
        if (!find_choice(names, &scratch, *own))
            remember(names, is_alone ? own->application : long_name(&scratch, *own), own->name);
    }
    pthread_mutex_unlock(&names->mutex);
}

void component_names_release(struct component_names *names)
{
    arena_release(&names->arena);
}
