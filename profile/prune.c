#include "profile/frames.h"

#include "base/clock.h"
#include "base/regex.h"
#include "base/text.h"

/* The patterns come from the file, and each match may take many steps. */
enum { MAX_MATCHING_SECONDS = 5 };

struct patterns {
    struct regex *drop, *keep;
};

/* How much of a name comes before its argument list. */
static size_t bare_length(const char *name)
{
    static const char anonymous[] = "(anonymous namespace)", call[] = "operator()";
    const char *at = name;
    while (*at) {
        if (text_starts_with(at, anonymous))
            at += strlen(anonymous);
        else if (text_starts_with(at, call))
            at += strlen(call);
        else if (*at == '(')
            break;
        else
            at++;
    }
    return (size_t)(at - name);
}

/* Like pprof, this reads a profile whose patterns are invalid, and drops nothing from it. */
static bool patterns_compile(struct builder *builder, struct patterns *out)
{
    SCOPED(error_release)
    struct error *error =
        regex_compile(&builder->scratch, builder->drop_frames, REGEX_WHOLE, &out->drop);
    if (!error && !text_is_empty(builder->keep_frames))
        error = regex_compile(&builder->scratch, builder->keep_frames, REGEX_WHOLE, &out->keep);
    return !error;
}

static struct error *mark_functions(const struct stack_table *stack_table, struct patterns patterns,
                                    bool *is_dropped)
{
    SCOPED(buffer_release) struct buffer bare = {0};
    int64_t deadline_ns = clock_monotonic_ns() + MAX_MATCHING_SECONDS * SECOND_NS;
    for (size_t i = 0; i < stack_table->functions.count; i++) {
        const char *name = stack_table->functions.items[i].name;
        name += *name == '.'; /* PowerPC's mark of an entry point */
        buffer_truncate(&bare, 0);
        buffer_add(&bare, name, bare_length(name));
        is_dropped[i] = regex_matches(patterns.drop, buffer_text(&bare)) &&
                        !(patterns.keep && regex_matches(patterns.keep, buffer_text(&bare)));
        if (clock_monotonic_ns() > deadline_ns)
            return error_new(ERROR_TOO_LARGE, "matching takes longer than the limit of %d seconds",
                             MAX_MATCHING_SECONDS);
    }
    TRY(regex_check(patterns.drop));
    return regex_check(patterns.keep);
}

static void site_prune(const struct stack_table *stack_table, const bool *is_dropped,
                       struct site *site)
{
    bool is_past_root = false;
    for (uint32_t i = site->depth; i-- > 0;) {
        const struct frame *frame = &stack_table->frames.items[site->frames[i]];
        if (frame->is_unnamed || !is_dropped[frame->function]) {
            is_past_root = true;
        } else if (is_past_root) {
            site->frames += i + 1;
            site->depth -= i + 1;
            return;
        }
    }
}

struct error *frames_prune(struct builder *builder)
{
    struct stack_table *stack_table = &builder->profile.stack_table;
    struct patterns patterns = {0};
    if (text_is_empty(builder->drop_frames) || !patterns_compile(builder, &patterns))
        return NULL;
    bool *is_dropped = ARENA_ARRAY(&builder->scratch, bool, stack_table->functions.count);
    TRY_WRAP(mark_functions(stack_table, patterns, is_dropped), "drop_frames");
    for (size_t i = 0; i < stack_table->sites.count; i++)
        site_prune(stack_table, is_dropped, &stack_table->sites.items[i]);
    return NULL;
}
