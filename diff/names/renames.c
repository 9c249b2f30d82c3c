#include "diff/names/renames.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"
#include "diff/names/symbols.h"

#include <ctype.h>

/* Every rule shortens a name in place. */
static void cut(char *from, const char *to)
{
    memmove(from, to, strlen(to) + 1);
}

static size_t digit_count(const char *text)
{
    return strspn(text, "0123456789");
}

static char *symbol_of(char *name)
{
    size_t length = symbol_package_length(name);
    return length ? name + length + 1 : NULL;
}

static void drop_type_arguments(char *name)
{
    char *open = strchr(name + (*name == '['), '[');
    const char *close = strrchr(name, ']');
    if (open && close > open && symbol_package_length(name))
        cut(open, close + 1);
}

static void drop_vendor_prefix(char *name)
{
    for (const char *vendor = strstr(name, "/vendor/"); vendor; vendor = strstr(name, "/vendor/"))
        cut(name, vendor + strlen("/vendor/"));
}

static void drop_major_version(char *name)
{
    for (char *at = strchr(name, 'v'); at; at = strchr(at + 1, 'v')) {
        size_t digits = digit_count(at + 1);
        size_t lead = 0;
        if (at > name && (at[-1] == '/' || (at[-1] == '.' && at[1 + digits] == '/')))
            lead = 1;
        else if (at - name > 3 && strncmp(at - 3, "%2e", 3) == 0)
            lead = 3;
        if (lead && digits && (at[1 + digits] == '.' || at[1 + digits] == '/')) {
            cut(at - lead, at + 1 + digits);
            at -= lead;
        }
    }
}

static void drop_pointer_receiver(char *name)
{
    for (char *open = strstr(name, ".(*"); open; open = strstr(open + 1, ".(*")) {
        char *close = strchr(open, ')');
        if (!close)
            return;
        cut(close, close + 1);
        cut(open + 1, open + 3);
    }
}

/* Node's client writes "file:function:line". */
static void drop_line_number(char *name)
{
    char *colon = strrchr(name, ':');
    if (colon && colon[1] && !colon[1 + digit_count(colon + 1)])
        *colon = '\0';
}

/* Other languages number their closures too: "{closure#0}", "{lambda(int)#2}", "$_3",
 * "lambda$run$0", "Shop$1.run", "<Run>b__3_0", "<>c__DisplayClass3_0" and "<Run>d__7". */
static void drop_serial_numbers(char *name)
{
    static const char *const marks[] = {"#",        "$",      "$_", "b__", "d__", "DisplayClass",
                                        "$lambda-", "'lambda"};
    if (!strpbrk(name, "#$<'"))
        return;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        for (char *at = strstr(name, marks[i]); at; at = strstr(at, marks[i])) {
            at += strlen(marks[i]);
            if (isdigit((unsigned char)*at))
                cut(at, at + strspn(at, "0123456789_"));
        }
    }
}

static void merge_initializers(char *name)
{
    char *symbol = symbol_of(name);
    if (symbol && (text_starts_with(symbol, "init.") || text_starts_with(symbol, "map.init.") ||
                   text_starts_with(symbol, "glob..")))
        memcpy(symbol, "init", sizeof "init");
}

/* Where ".func3", ".gowrap1" or ".deferwrap2" first stands in a name, or NULL. */
static char *find_closure(char *name)
{
    static const char *const words[] = {".func", ".gowrap", ".deferwrap"};
    for (char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
        for (size_t i = 0; i < COUNT_OF(words); i++)
            if (text_starts_with(dot, words[i]) && isdigit((unsigned char)dot[strlen(words[i])]))
                return dot;
    return NULL;
}

/* A closure's name then ends with this. No Go name does. */
static const char closure_mark[] = ".#";

static void drop_closure_number(char *name)
{
    char *symbol = symbol_of(name);
    if (!symbol)
        return;
    char *wrapper = strchr(symbol, '-');
    if (wrapper && (text_equal(wrapper, "-fm") || text_starts_with(wrapper, "-range")))
        *wrapper = '\0';
    char *closure = find_closure(symbol);
    if (closure)
        memcpy(closure, closure_mark, sizeof closure_mark);
}

/* Inlining Inner into Outer turns Inner's closure into "Outer.Inner.func1"; this leaves Outer. The
 * closures of a method with a value receiver look the same, so two of one type can pair. */
static void drop_inlined_functions(char *name)
{
    char *outer = symbol_of(name);
    if (!outer || !text_ends_with(outer, closure_mark))
        return;
    if (*outer == '(')
        outer = strchr(outer, '.') + 1;
    char *inner = strchr(outer, '.');
    if (inner)
        cut(inner, strrchr(outer, '.'));
}

/* Leaves the repository, the package's last element and the symbol. */
static void drop_package_directory(char *name)
{
    size_t package_length = symbol_package_length(name);
    size_t repository_length = symbol_repository_length(name, package_length);
    const char *last = memrchr(name, '/', package_length);
    if (last && last > name + repository_length)
        cut(name + repository_length, last);
}

static const struct rule {
    const char *name;
    void (*simplify)(char *name);
    bool pairs_in_order; /* several numbered names pair up by their numbers */
} rules[] = {
    {"generic shape", drop_type_arguments, false},
    {"vendor prefix", drop_vendor_prefix, false},
    {"major version", drop_major_version, false},
    {"line number", drop_line_number, true},
    {"init variant", merge_initializers, true},
    {"closure number", drop_closure_number, true},
    {"closure number", drop_serial_numbers, true},
    {"moved package", drop_package_directory, false},
    {"inlined closure", drop_inlined_functions, false},
    {"receiver", drop_pointer_receiver, false},
};

struct candidate {
    const char *name;
    char *simple;
    uint64_t hash; /* of `simple`, once a rule has seen it */
    uint32_t position;
    bool has_appeared, is_paired;
};
typedef VECTOR(struct candidate) candidate_list;

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    int order = strcmp(a->simple, b->simple);
    if (!order)
        order = a->has_appeared - b->has_appeared;
    return order ? order : strverscmp(a->name, b->name);
}

/* A group has one simple name: the vanished names first, then those that appeared. */
static void pair_group(struct arena *arena, const struct rule *rule, struct candidate *group,
                       size_t count, rename_pair_list *pairs)
{
    size_t old_count = 0;
    while (old_count < count && !group[old_count].has_appeared)
        old_count++;
    size_t new_count = count - old_count;
    if (!old_count || !new_count)
        return;
    bool old_is_all = old_count == 1 && new_count > 1 && strstr(group[0].name, "[...]");
    bool new_is_all = new_count == 1 && strstr(group[old_count].name, "[...]");
    bool is_one_to_one = old_count == new_count && (old_count == 1 || rule->pairs_in_order);
    if (!is_one_to_one && !(rule == rules && (old_is_all || new_is_all)))
        return;
    for (size_t i = 0; i < MAX(old_count, new_count); i++) {
        struct candidate *old = &group[i % old_count], *new = &group[old_count + i % new_count];
        old->is_paired = new->is_paired = true;
        VECTOR_PUSH(arena, pairs,
                    (struct rename_pair){old->position, new->position, rule->name, old_is_all});
    }
}

/* Moves the candidates whose simple name is on both sides to the front, and counts them. Nearly all
 * are alone, so this spares sorting them. */
static size_t gather_contenders(candidate_list *candidates)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct candidate *items = candidates->items;
    struct map sides = {0};
    for (size_t i = 0; i < candidates->count; i++)
        *map_insert(&scratch, &sides, items[i].hash, NULL) |= 1U << items[i].has_appeared;
    size_t count = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        if (*map_find(&sides, items[i].hash) != 3)
            continue;
        struct candidate contender = items[i];
        items[i] = items[count];
        items[count++] = contender;
    }
    return count;
}

static void apply_rule(struct arena *arena, const struct rule *rule, candidate_list *candidates,
                       rename_pair_list *pairs)
{
    struct candidate *items = candidates->items;
    bool has_changed = false;
    for (size_t i = 0; i < candidates->count; i++) {
        rule->simplify(items[i].simple);
        uint64_t hash = hash_text(items[i].simple, 0);
        has_changed |= hash != items[i].hash;
        items[i].hash = hash;
    }
    size_t count = has_changed ? gather_contenders(candidates) : 0;
    if (!count)
        return;
    qsort(items, count, sizeof *items, compare_candidates);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && text_equal(items[start].simple, items[end].simple))
            end++;
        pair_group(arena, rule, items + start, end - start, pairs);
    }
    size_t kept = 0;
    for (size_t i = 0; i < candidates->count; i++)
        if (!items[i].is_paired)
            items[kept++] = items[i];
    candidates->count = kept;
}

rename_pair_list renames_find(struct arena *arena, const text_vector *vanished,
                              const text_vector *appeared)
{
    rename_pair_list pairs = {0};
    if (!vanished->count || !appeared->count)
        return pairs;
    SCOPED(arena_release) struct arena scratch = {0};
    candidate_list candidates = {0};
    const text_vector *lists[] = {vanished, appeared};
    for (size_t side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < lists[side]->count; i++) {
            const char *name = lists[side]->items[i];
            VECTOR_PUSH(&scratch, &candidates,
                        (struct candidate){name, arena_text(&scratch, name), 0, i, side == 1});
        }
    }
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        apply_rule(arena, &rules[i], &candidates, &pairs);
    return pairs;
}
