#include "diff/names/filter.h"

#include "base/text.h"
#include "diff/names/label_filter.h"
#include "diff/names/pattern.h"

/* The positions of the patterns, and of their bits in a frame's marks. */
enum { FOCUS, IGNORE, HIDE, SHOW, SHOW_FROM, PRUNE_FROM, PATTERN_COUNT, REMOVED = PATTERN_COUNT };

struct transform {
    struct regex *pattern;
    const char *replacement;
};

struct filter {
    struct regex *patterns[PATTERN_COUNT];
    struct label_filter *tag_focus, *tag_ignore;
    VECTOR(struct transform) transforms;
    const char *prune_text;
    bool cuts_stacks;
};

static text_vector function_names(struct arena *arena,
                                  const struct stack_table *const *stack_tables, size_t count)
{
    text_vector names = {0};
    for (size_t side = 0; side < count; side++)
        for (size_t i = 0; i < stack_tables[side]->functions.count; i++)
            VECTOR_PUSH(arena, &names, stack_tables[side]->functions.items[i].name);
    return names;
}

static struct error *transform_add(struct arena *arena, struct filter *filter, const char *text,
                                   const text_vector *names)
{
    const char *arrow = strstr(text, "=>");
    if (!arrow)
        return error_new(ERROR_USAGE, "'%s' lacks the => of 'REGEX=>TEXT'", text);
    struct transform transform = {.replacement = arrow + 2};
    TRY(name_pattern_compile(arena, arena_text_part(arena, text, (size_t)(arrow - text)), names,
                             &transform.pattern));
    VECTOR_PUSH(arena, &filter->transforms, transform);
    return NULL;
}

struct error *filter_compile(struct arena *arena, const struct filter_options *options,
                             const struct stack_table *const *stack_tables, size_t count,
                             struct filter **out)
{
    static const char *const flags[] = {"focus", "ignore",    "hide",
                                        "show",  "show-from", "prune-from"};
    const char *const texts[] = {options->focus, options->ignore,    options->hide,
                                 options->show,  options->show_from, options->prune_from};
    struct filter *filter = *out = ARENA_NEW(arena, struct filter);
    filter->prune_text = options->prune_from;
    filter->cuts_stacks =
        filter_drops_samples(options) || options->prune_from || options->transforms.count;
    if (!filter->cuts_stacks)
        return NULL;
    SCOPED(arena_release) struct arena scratch = {0};
    text_vector names = function_names(&scratch, stack_tables, count);
    for (size_t i = 0; i < options->transforms.count; i++)
        TRY_WRAP(transform_add(arena, filter, options->transforms.items[i], &names), "--transform");
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = filter_rename(&scratch, filter, names.items[i]);
    for (size_t i = 0; i < PATTERN_COUNT; i++)
        if (texts[i])
            TRY_WRAP(name_pattern_compile(arena, texts[i], &names, &filter->patterns[i]), "--%s",
                     flags[i]);
    TRY_WRAP(label_filter_compile(arena, options->tag_focus, &filter->tag_focus), "--tagfocus");
    TRY_WRAP(label_filter_compile(arena, options->tag_ignore, &filter->tag_ignore), "--tagignore");
    return NULL;
}

bool filter_drops_samples(const struct filter_options *options)
{
    return options->focus || options->ignore || options->hide || options->show ||
           options->show_from || options->tag_focus || options->tag_ignore;
}

const char *filter_rename(struct arena *arena, struct filter *filter, const char *name)
{
    for (size_t i = 0; i < filter->transforms.count && *name; i++)
        name = regex_replace(arena, filter->transforms.items[i].pattern, name,
                             filter->transforms.items[i].replacement);
    return name;
}

static unsigned bit(int position)
{
    return 1U << position;
}

static unsigned marks_of_text(struct filter *filter, const char *text)
{
    unsigned marks = 0;
    for (int i = 0; i < PRUNE_FROM; i++)
        if (filter->patterns[i] && regex_matches(filter->patterns[i], text))
            marks |= bit(i);
    return marks;
}

/* pprof tests --prune-from against the name cut at its argument list, even "pkg.(*T).M". */
static const char *name_without_arguments(struct arena *arena, const char *name)
{
    name += *name == '.';
    for (const char *open = strchr(name, '('); open; open = strchr(open + 1, '(')) {
        bool is_operator = open - name >= 8 && text_starts_with(open - 8, "operator()");
        if (!is_operator && !text_starts_with(open, "(anonymous namespace)"))
            return arena_text_part(arena, name, (size_t)(open - name));
    }
    return name;
}

static const uint8_t *mark_frames(struct arena *arena, struct filter *filter,
                                  const struct stack_table *stack_table, const char *const *names)
{
    uint8_t *functions = ARENA_ARRAY(arena, uint8_t, stack_table->functions.count);
    for (size_t i = 0; i < stack_table->functions.count; i++) {
        unsigned marks = marks_of_text(filter, names[i]) |
                         marks_of_text(filter, stack_table->functions.items[i].file);
        if (filter->patterns[PRUNE_FROM] &&
            (name_pattern_holds_name(filter->prune_text, names[i]) ||
             regex_matches(filter->patterns[PRUNE_FROM], name_without_arguments(arena, names[i]))))
            marks |= bit(PRUNE_FROM);
        functions[i] = (uint8_t)(marks | (*names[i] ? 0 : bit(REMOVED)));
    }
    uint8_t *mappings = ARENA_ARRAY(arena, uint8_t, stack_table->mappings.count);
    for (size_t i = 0; i < stack_table->mappings.count; i++)
        mappings[i] = (uint8_t)marks_of_text(filter, stack_table->mappings.items[i].file);
    uint8_t *frames = ARENA_ARRAY(arena, uint8_t, stack_table->frames.count);
    for (size_t i = 0; i < stack_table->frames.count; i++) {
        const struct frame *frame = &stack_table->frames.items[i];
        frames[i] = functions[frame->function] |
                    (frame->mapping == NO_INDEX ? 0 : mappings[frame->mapping]);
    }
    return frames;
}

/* A stack being cut. pprof works on locations, so each frame remembers which one it was in. */
struct cutting {
    const uint8_t *marks;
    uint32_t *frames, *locations;
    uint32_t depth;
};

static void cutting_reverse(struct cutting *stack)
{
    for (uint32_t i = 0; i < stack->depth / 2; i++) {
        uint32_t other = stack->depth - 1 - i, frame = stack->frames[i],
                 location = stack->locations[i];
        stack->frames[i] = stack->frames[other];
        stack->locations[i] = stack->locations[other];
        stack->frames[other] = frame;
        stack->locations[other] = location;
    }
}

/* Removes the frames before the first match, and, as pprof does, those before the first match
 * within each later location too. Returns whether anything matched. */
static bool cut_to_first_match(struct cutting *stack, int pattern)
{
    uint32_t kept = 0;
    bool has_matched = false;
    for (uint32_t start = 0, end = 0; start < stack->depth; start = end) {
        while (end < stack->depth && stack->locations[end] == stack->locations[start])
            end++;
        uint32_t first = start;
        while (first < end && !(stack->marks[stack->frames[first]] & bit(pattern)))
            first++;
        if (first < end && !has_matched)
            kept = 0;
        has_matched |= first < end;
        for (uint32_t i = first < end ? first : start; i < end; i++, kept++) {
            stack->frames[kept] = stack->frames[i];
            stack->locations[kept] = stack->locations[i];
        }
    }
    stack->depth = kept;
    return has_matched;
}

/* Returns whether the site stays. */
static bool cut_site(struct filter *filter, const struct stack_table *stack_table,
                     const struct site *site, struct cutting *stack)
{
    struct regex *const *patterns = filter->patterns;
    unsigned seen = 0;
    stack->depth = 0;
    for (uint32_t i = 0, location = 0; i < site->depth; i++) {
        unsigned marks = stack->marks[site->frames[i]];
        seen |= marks;
        if (!(marks & (bit(HIDE) | bit(REMOVED))) && (!patterns[SHOW] || marks & bit(SHOW))) {
            stack->frames[stack->depth] = site->frames[i];
            stack->locations[stack->depth++] = location;
        }
        location += !stack_table->frames.items[site->frames[i]].is_inlined;
    }
    if ((patterns[FOCUS] && !(seen & bit(FOCUS))) || seen & bit(IGNORE) ||
        (!stack->depth && (patterns[HIDE] || patterns[SHOW] || patterns[IGNORE])))
        return false;
    if (patterns[SHOW_FROM]) {
        cutting_reverse(stack);
        if (!cut_to_first_match(stack, SHOW_FROM))
            return false;
        cutting_reverse(stack);
    }
    if (patterns[PRUNE_FROM])
        cut_to_first_match(stack, PRUNE_FROM);
    return (!filter->tag_focus || label_filter_matches(filter->tag_focus, stack_table, site)) &&
           (!filter->tag_ignore || !label_filter_matches(filter->tag_ignore, stack_table, site));
}

struct error *filter_apply(struct arena *arena, struct filter *filter,
                           const struct stack_table *stack_table, const char *const *names,
                           const struct site **out)
{
    *out = stack_table->sites.items;
    if (!filter->cuts_stacks)
        return NULL;
    SCOPED(arena_release) struct arena scratch = {0};
    struct site *sites =
        arena_copy(arena, stack_table->sites.items, stack_table->sites.count * sizeof *sites);
    uint32_t deepest = 0;
    for (size_t i = 0; i < stack_table->sites.count; i++)
        deepest = MAX(deepest, sites[i].depth);
    struct cutting stack = {.marks = mark_frames(&scratch, filter, stack_table, names),
                            .frames = ARENA_ARRAY(&scratch, uint32_t, deepest),
                            .locations = ARENA_ARRAY(&scratch, uint32_t, deepest)};
    for (struct site *site = sites; site < sites + stack_table->sites.count; site++) {
        if (!cut_site(filter, stack_table, site, &stack)) {
            site->depth = DROPPED_DEPTH;
        } else if (stack.depth != site->depth) {
            site->frames = arena_copy(arena, stack.frames, stack.depth * sizeof *stack.frames);
            site->depth = stack.depth;
        }
    }
    for (size_t i = 0; i < PATTERN_COUNT; i++)
        TRY(regex_check(filter->patterns[i]));
    for (size_t i = 0; i < filter->transforms.count; i++)
        TRY(regex_check(filter->transforms.items[i].pattern));
    TRY(label_filter_check(filter->tag_focus));
    TRY(label_filter_check(filter->tag_ignore));
    *out = sites;
    return NULL;
}
