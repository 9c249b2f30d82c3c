#include "collector/labels.h"

#include "base/text.h"

#include <ctype.h>

static size_t labels_find(const label_list *labels, const char *key)
{
    size_t index = 0;
    while (index < labels->count && strcmp(labels->items[index].key, key) != 0)
        index++;
    return index;
}

const char *labels_get(const label_list *labels, const char *key)
{
    size_t index = labels_find(labels, key);
    return index < labels->count ? labels->items[index].text : "";
}

void labels_set(struct arena *arena, label_list *labels, const char *key, const char *text)
{
    size_t index = labels_find(labels, key);
    if (index < labels->count && text_is_empty(text))
        labels->items[index] = labels->items[--labels->count];
    else if (index < labels->count)
        labels->items[index].text = text;
    else if (!text_is_empty(text))
        VECTOR_PUSH(arena, labels, (struct label){.key = key, .text = text, .unit = ""});
}

void labels_merge(struct arena *arena, label_list *labels, const label_list *from)
{
    for (size_t i = 0; i < from->count; i++)
        labels_set(arena, labels, from->items[i].key, from->items[i].text);
}

void labels_set_prefixed(struct arena *arena, label_list *labels, const char *prefix,
                         const char *name, const char *text)
{
    char *key = arena_printf(arena, "%s%s", prefix, name);
    for (char *character = key; *character; character++)
        if (!isalnum((unsigned char)*character))
            *character = '_';
    labels_set(arena, labels, key, text);
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct label *)a)->key, ((const struct label *)b)->key);
}

void labels_sort(label_list *labels)
{
    VECTOR_SORT(labels, compare_keys);
}
