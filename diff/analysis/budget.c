#include "diff/analysis/budget.h"

#include "base/text.h"

#include <ctype.h>

static const char separators[] = ",; \t\r\n";

static char *trimmed_part(struct arena *arena, const char *start, const char *end)
{
    return text_trim(arena, arena_text_part(arena, start, (size_t)(end - start)));
}

/* Where the amount at the start of the text ends, or NULL. It is the longest that is valid, since
 * "10 MB" holds a separator. A misspelt one, such as "10XB", ends at the first. */
static const char *amount_end(struct arena *arena, const char *text)
{
    enum { LONGEST_AMOUNT_BYTES = 64 };
    text += strspn(text, " ");
    if (!isdigit((unsigned char)*text) && *text != '.')
        return NULL;
    const char *end = NULL;
    for (const char *at = text; *at && *at != '=' && at < text + LONGEST_AMOUNT_BYTES; at++) {
        if (!strchr(separators, *at))
            continue;
        struct amount amount;
        SCOPED(error_release)
        struct error *fault = amount_parse(trimmed_part(arena, text, at), &amount);
        end = fault && end ? end : at;
    }
    return end;
}

/* Names and expressions hold = and separators too, but no number between them. */
static const char *budget_end(struct arena *arena, const char *text)
{
    for (const char *equals = strchr(text, '='); equals; equals = strchr(equals + 1, '=')) {
        const char *end = amount_end(arena, equals + 1);
        const char *next = end ? end + strspn(end, separators) : NULL;
        if (next && (!*next || strchr(next, '=')))
            return end;
    }
    return text + strlen(text);
}

static struct error *budget_parse(struct arena *arena, const char *text, struct budget *out)
{
    const char *equals = strrchr(text, '=');
    *out = (struct budget){text, equals ? trimmed_part(arena, text, equals) : ""};
    if (!*out->pattern)
        return error_new(ERROR_USAGE, "'%s' is not REGEX=SIZE", text);
    return amount_parse(text_trim(arena, equals + 1), &out->amount);
}

static struct error *list_parse(struct arena *arena, const char *text, budget_list *out)
{
    const char *rest = text;
    do {
        const char *end = budget_end(arena, rest);
        if (*end == ',' && isdigit((unsigned char)end[1]))
            return error_new(ERROR_USAGE, "'%s' has a comma in a number; write 1.5MB or 1500",
                             text);
        struct budget budget;
        TRY(budget_parse(arena, trimmed_part(arena, rest, end), &budget));
        VECTOR_PUSH(arena, out, budget);
        rest = end + strspn(end, separators);
    } while (*rest);
    return NULL;
}

struct error *budgets_parse(struct arena *arena, const text_vector *texts, budget_list *out)
{
    *out = (budget_list){0};
    for (size_t i = 0; i < texts->count; i++)
        TRY_WRAP(list_parse(arena, texts->items[i], out), "--budget");
    return NULL;
}
