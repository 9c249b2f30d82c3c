#include "base/flags.h"

#include "base/clock.h"
#include "base/text.h"

#include <strings.h>

struct error *flag_parse_bool(struct arena *arena, const struct flag *flag, const char *text,
                              void *field)
{
    static const char *const words[] = {"false", "true", "off", "on", "no", "yes", "0", "1"};
    (void)arena;
    (void)flag;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(*text ? text : "true", words[i]) == 0) {
            *(bool *)field = i % 2;
            return NULL;
        }
    }
    return error_new(ERROR_USAGE, "'%s' is neither on nor off", text);
}

struct error *flag_parse_text(struct arena *arena, const struct flag *flag, const char *text,
                              void *field)
{
    (void)flag;
    if (!*text)
        return error_new(ERROR_USAGE, "the value is empty");
    *(const char **)field = arena_text(arena, text);
    return NULL;
}

struct error *flag_parse_list(struct arena *arena, const struct flag *flag, const char *text,
                              void *field)
{
    const char *item;
    TRY(flag_parse_text(arena, flag, text, &item));
    VECTOR_PUSH(arena, (text_vector *)field, item);
    return NULL;
}

struct error *flag_parse_count(struct arena *arena, const struct flag *flag, const char *text,
                               void *field)
{
    (void)arena;
    (void)flag;
    return count_parse(text, field);
}

struct error *flag_parse_size(struct arena *arena, const struct flag *flag, const char *text,
                              void *field)
{
    (void)arena;
    (void)flag;
    return size_parse(text, field);
}

struct error *flag_parse_duration(struct arena *arena, const struct flag *flag, const char *text,
                                  void *field)
{
    (void)arena;
    (void)flag;
    return duration_parse(text, field);
}

struct error *flag_parse_time(struct arena *arena, const struct flag *flag, const char *text,
                              void *field)
{
    (void)arena;
    (void)flag;
    return time_parse(text, clock_unix_ns(), field);
}

struct error *flag_parse_choice(struct arena *arena, const struct flag *flag, const char *text,
                                void *field)
{
    int count = 0;
    for (; flag->choices[count]; count++) {
        if (*flag->choices[count] && strcasecmp(text, flag->choices[count]) == 0) {
            memcpy(field, &count, sizeof count);
            return NULL;
        }
    }
    /* An empty first choice stands for "not given". */
    size_t skipped = count && !*flag->choices[0];
    return error_new(ERROR_USAGE, "'%s' is not one of %s", text,
                     text_join(arena, flag->choices + skipped, (size_t)count - skipped, ", "));
}

static void *flag_field(const struct flag_group *group, const struct flag *flag, void *options)
{
    return (char *)options + group->offset + flag->offset;
}

void flags_set_defaults(struct arena *arena, const struct flag_group *groups, void *options)
{
    for (const struct flag_group *group = groups; group->flags; group++)
        for (const struct flag *flag = group->flags; flag->name; flag++)
            if (flag->default_text &&
                flag->parse(arena, flag, flag->default_text, flag_field(group, flag, options)))
                abort(); /* a table with a bad default cannot pass any test */
}

static bool names_equal(const char *name, const char *typed)
{
    while (*name && (*name == *typed || (*name == '-' && *typed == '_'))) {
        name++;
        typed++;
    }
    return !*name && !*typed;
}

static struct error *flags_locate(const struct flag_group *groups, const char *name,
                                  const struct flag_group **out_group, const struct flag **out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    text_vector known = {0};
    for (const struct flag_group *group = groups; group->flags; group++) {
        for (const struct flag *flag = group->flags; flag->name; flag++) {
            if (names_equal(flag->name, name) || (name[0] && name[0] == flag->letter && !name[1])) {
                *out_group = group;
                *out = flag;
                return NULL;
            }
            VECTOR_PUSH(&scratch, &known, flag->name);
        }
    }
    const char *suggestion = text_suggest(name, known.items, known.count);
    if (suggestion)
        return error_new(ERROR_USAGE, "unknown flag --%s; did you mean --%s?", name, suggestion);
    return error_new(ERROR_USAGE, "unknown flag --%s", name);
}

struct error *flags_find(const struct flag_group *groups, const char *name, const struct flag **out)
{
    const struct flag_group *group;
    return flags_locate(groups, name, &group, out);
}

struct error *flags_set(struct arena *arena, const struct flag_group *groups, const char *name,
                        const char *text, void *options)
{
    const struct flag_group *group;
    const struct flag *flag;
    TRY(flags_locate(groups, name, &group, &flag));
    TRY_WRAP(flag->parse(arena, flag, text, flag_field(group, flag, options)), "--%s", flag->name);
    return NULL;
}
