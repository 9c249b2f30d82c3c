#include "server/api/fixed_sides.h"

#include "base/file.h"
#include "base/text.h"
#include "base/url.h"
#include "diff/analysis/source.h"
#include "request/run.h"
#include "request/sides.h"

#include <sys/mman.h>
#include <sys/stat.h>

static bool is_stream(const char *name)
{
    struct stat status;
    return text_equal(name, "-") ||
           (stat(name, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static struct error *side_request(struct arena *arena, const struct fixed_sides *fixed_sides,
                                  enum request_type type, const char *operand,
                                  const struct parse_options *parse, struct result *out)
{
    struct request *request = request_new(arena, type);
    request->db = fixed_sides->db;
    request->service = fixed_sides->service;
    request->parse = *parse;
    VECTOR_PUSH(arena, &request->operands, operand);
    return request_run(arena, request, out);
}

static struct error *side_copy(struct arena *arena, const struct profile *profile,
                               struct fixed_side *side)
{
    SCOPED(buffer_release) struct buffer encoded = {0};
    TRY(profile_write(profile, &encoded));
    side->copy_descriptor = memfd_create("side", MFD_CLOEXEC);
    if (side->copy_descriptor < 0)
        return error_from_errno("making room");
    TRY(descriptor_write(side->copy_descriptor, buffer_bytes(&encoded)));
    side->operand = arena_printf(arena, "/proc/self/fd/%d", side->copy_descriptor);
    return NULL;
}

struct error *fixed_sides_add(struct arena *arena, struct fixed_sides *fixed_sides,
                              const char *name, const struct parse_options *parse)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct fixed_side *side = &fixed_sides->sides[fixed_sides->side_count++];
    struct result result;
    *side = (struct fixed_side){name, name, -1};
    if (!is_stream(name) && !request_side_is_url(name))
        return side_request(&scratch, fixed_sides, REQUEST_TOP, name, parse, &result);
    TRY(side_request(&scratch, fixed_sides, REQUEST_EXPORT, name, parse, &result));
    TRY_WRAP(side_copy(arena, result.profile, side), "keeping a copy of %s", name);
    side->name = url_redact(arena, name);
    return NULL;
}

/* `chosen` is NULL, or what the client gave. */
static struct error *side_choose(const struct fixed_sides *fixed_sides, const char *chosen,
                                 size_t usual, const char **out)
{
    size_t other = fixed_sides->side_count - 1 - usual;
    if (!chosen || text_equal(chosen, fixed_sides->sides[usual].name))
        *out = fixed_sides->sides[usual].operand;
    else if (text_equal(chosen, fixed_sides->sides[other].name))
        *out = fixed_sides->sides[other].operand;
    else
        return error_new(ERROR_NOT_FOUND, "'%s' is not a side of this view", chosen);
    return NULL;
}

struct error *fixed_sides_bind(struct arena *arena, const struct fixed_sides *fixed_sides,
                               const struct query_shape *shape, struct api_query *query)
{
    struct request *request = query->request;
    bool is_source = shape->type == REQUEST_SOURCE;
    bool has_base =
        shape->operands & QUERY_PAIR && !request->checks_leaks &&
        (!is_source || query->base || (!query->sides.count && fixed_sides->side_count == 2));
    const char *newer;
    if (shape->subject || !shape->operands)
        return error_new(ERROR_NOT_FOUND, "a view has no store to ask; 'pprof-diff serve' has");
    if (request->compare || query->sides.count > 1 || (query->base && !has_base))
        return error_new(ERROR_USAGE, "a view takes one 'base' and one 'new', or one 'side'");
    if (has_base && fixed_sides->side_count == 1)
        return error_new(ERROR_USAGE, "this view has one side, and comparing needs two");
    if (has_base)
        TRY(side_choose(fixed_sides, query->base, 0, &query->base));
    TRY(side_choose(fixed_sides, query->sides.count ? query->sides.items[0] : NULL,
                    fixed_sides->side_count - 1, &newer));
    query->sides.count = 0;
    VECTOR_PUSH(arena, &query->sides, newer);
    request->is_remote = false;
    request->db = fixed_sides->db;
    request->service = fixed_sides->service;
    return NULL;
}

static void summaries_restore(const struct fixed_sides *fixed_sides, struct side_summary *summaries,
                              size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < fixed_sides->side_count; j++) {
            const struct fixed_side *side = &fixed_sides->sides[j];
            if (side->copy_descriptor >= 0 && text_equal(summaries[i].selector, side->operand)) {
                summaries[i].selector = side->name;
                summaries[i].description = "one profile, read when the view began";
            }
        }
    }
}

void fixed_sides_restore_names(struct arena *arena, const struct fixed_sides *fixed_sides,
                               struct result *result)
{
    if (result->type == RESULT_DIFF) {
        summaries_restore(fixed_sides, result->diff->sides, result->diff->side_count);
    } else if (result->type == RESULT_TOP) {
        struct top_result *top = arena_copy(arena, result->top, sizeof *top);
        summaries_restore(fixed_sides, &top->side, 1);
        result->top = top;
    } else if (result->type == RESULT_WHY) {
        struct why_result *why = arena_copy(arena, result->why, sizeof *why);
        summaries_restore(fixed_sides, why->sides, COUNT_OF(why->sides));
        result->why = why;
    } else if (result->type == RESULT_SOURCE && result->source->sides) {
        struct source_result *source = arena_copy(arena, result->source, sizeof *source);
        size_t count = source->has_base ? 2 : 1;
        struct side_summary *sides = arena_copy(arena, source->sides, count * sizeof *sides);
        summaries_restore(fixed_sides, sides, count);
        source->sides = sides;
        result->source = source;
    }
}

void fixed_sides_release(struct fixed_sides *fixed_sides)
{
    while (fixed_sides->side_count)
        descriptor_close(&fixed_sides->sides[--fixed_sides->side_count].copy_descriptor);
}
