/* What there is: profile types, labels and their values. Every list is sorted. */
#include "base/text.h"
#include "base/units.h"
#include "server/querier/messages.h"
#include "server/querier/methods.h"

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static text_vector sorted_texts(struct arena *arena, const struct interner *texts)
{
    text_vector sorted = interner_texts(arena, texts);
    VECTOR_SORT(&sorted, compare_texts);
    return sorted;
}

static struct error *list(const struct querier_call *call, char *const *selectors, size_t count,
                          int64_t start_ms, int64_t end_ms, selection *out)
{
    struct window window;
    TRY(window_of_request(start_ms, end_ms, &window));
    return selection_list(call, selectors, count, window, out);
}

/* The values of the label `name`, or the names of all labels if that is NULL. */
static text_vector label_texts(struct arena *arena, const selection *selected, const char *name)
{
    struct interner texts = {0};
    for (size_t i = 0; i < selected->count; i++) {
        const struct label_set *labels = &selected->items[i].labels;
        for (const struct label *label = labels->items; label < labels->items + labels->count;
             label++)
            if (!name || text_equal(label->key, name))
                interner_add_text(arena, &texts, name ? label->text : label->key);
    }
    return sorted_texts(arena, &texts);
}

static void set_names(Querier__V1__Names *out, text_vector names)
{
    out->names = (char **)names.items;
    out->n_names = names.count;
}

struct error *querier_profile_types(const struct querier_call *call, const void *request, void *out)
{
    const Querier__V1__Window *query = request;
    Querier__V1__ProfileTypes *answer = out;
    selection selected;
    TRY(list(call, NULL, 0, query->start, query->end, &selected));
    text_vector ids = label_texts(call->arena, &selected, "__profile_type__");
    answer->profile_types = ARENA_ARRAY(call->arena, Querier__V1__ProfileType *, ids.count);
    for (size_t i = 0; i < ids.count; i++) {
        struct profile_type type;
        TRY(profile_type_parse(call->arena, ids.items[i], &type));
        Querier__V1__ProfileType *one =
            message_new(call->arena, &querier__v1__profile_type__descriptor);
        one->id = (char *)type.id;
        one->name = (char *)type.name;
        one->sample_type = (char *)type.sample_type;
        one->sample_unit = (char *)type.sample_unit;
        one->period_type = (char *)type.period_type;
        one->period_unit = (char *)type.period_unit;
        answer->profile_types[answer->n_profile_types++] = one;
    }
    return NULL;
}

struct error *querier_label_names(const struct querier_call *call, const void *request, void *out)
{
    const Querier__V1__LabelNamesQuery *query = request;
    selection selected;
    TRY(list(call, query->matchers, query->n_matchers, query->start, query->end, &selected));
    set_names(out, label_texts(call->arena, &selected, NULL));
    return NULL;
}

struct error *querier_label_values(const struct querier_call *call, const void *request, void *out)
{
    const Querier__V1__LabelValuesQuery *query = request;
    selection selected;
    TRY(list(call, query->matchers, query->n_matchers, query->start, query->end, &selected));
    set_names(out, label_texts(call->arena, &selected, query->name));
    return NULL;
}

/* `wanted` is NULL for all labels. The key is equal for equal sets, and sorts as they do. */
static Querier__V1__LabelSet *label_set_of(struct arena *arena, struct label_set labels,
                                           const struct interner *wanted, struct buffer *key)
{
    Querier__V1__LabelSet *set = message_new(arena, &querier__v1__label_set__descriptor);
    set->labels = ARENA_ARRAY(arena, Querier__V1__Label *, labels.count);
    for (const struct label *label = labels.items; label < labels.items + labels.count; label++) {
        if (wanted && interner_find_text(wanted, label->key) == NO_INDEX)
            continue;
        Querier__V1__Label *pair = message_new(arena, &querier__v1__label__descriptor);
        pair->name = (char *)label->key;
        pair->value = (char *)label->text;
        set->labels[set->n_labels++] = pair;
        buffer_printf(key, "%s%c%s%c", label->key, '\0', label->text, '\0');
    }
    return set;
}

struct keyed_set {
    struct bytes key;
    Querier__V1__LabelSet *set;
    size_t series;
};

static int compare_sets(const void *first, const void *second)
{
    struct bytes a = ((const struct keyed_set *)first)->key,
                 b = ((const struct keyed_set *)second)->key;
    int order = memcmp(a.data, b.data, MIN(a.size, b.size));
    return order ? order : COMPARE(a.size, b.size);
}

struct label_groups label_groups_of(struct arena *arena, const selection *selected,
                                    const text_vector *names)
{
    struct interner wanted = {0};
    for (size_t i = 0; names && i < names->count; i++)
        interner_add_text(arena, &wanted, names->items[i]);
    VECTOR(struct keyed_set) keyed = {0};
    for (size_t i = 0; i < selected->count; i++) {
        SCOPED(buffer_release) struct buffer key = {0};
        Querier__V1__LabelSet *set =
            label_set_of(arena, selected->items[i].labels, names ? &wanted : NULL, &key);
        struct bytes copy = {arena_copy(arena, buffer_text(&key), key.size + 1), key.size};
        VECTOR_PUSH(arena, &keyed, (struct keyed_set){copy, set, i});
    }
    VECTOR_SORT(&keyed, compare_sets);
    struct label_groups groups = {ARENA_ARRAY(arena, Querier__V1__LabelSet *, keyed.count), 0,
                                  ARENA_ARRAY(arena, uint32_t, keyed.count)};
    for (size_t i = 0; i < keyed.count; i++) {
        if (!i || compare_sets(&keyed.items[i - 1], &keyed.items[i]))
            groups.sets[groups.count++] = keyed.items[i].set;
        groups.of_series[keyed.items[i].series] = (uint32_t)groups.count - 1;
    }
    return groups;
}

struct error *querier_label_sets(const struct querier_call *call, const void *request, void *out)
{
    const Querier__V1__LabelSetsQuery *query = request;
    Querier__V1__LabelSets *answer = out;
    selection selected;
    TRY(list(call, query->matchers, query->n_matchers, query->start, query->end, &selected));
    text_vector names = {(const char **)query->label_names, query->n_label_names};
    struct label_groups groups =
        label_groups_of(call->arena, &selected, names.count ? &names : NULL);
    answer->labels_set = groups.sets;
    answer->n_labels_set = groups.count;
    return NULL;
}

struct error *querier_stats(const struct querier_call *call, const void *request, void *out)
{
    (void)request;
    Querier__V1__Stats *answer = out;
    service_list services;
    TRY(store_list_services(call->store, call->arena, &services));
    for (size_t i = 0; i < services.count; i++) {
        int64_t first_ms = services.items[i].first_unix_ns / MILLISECOND_NS,
                last_ms = services.items[i].last_unix_ns / MILLISECOND_NS;
        answer->oldest_profile_time = i ? MIN(answer->oldest_profile_time, first_ms) : first_ms;
        answer->newest_profile_time = MAX(answer->newest_profile_time, last_ms);
    }
    answer->data_ingested = services.count > 0;
    return NULL;
}
