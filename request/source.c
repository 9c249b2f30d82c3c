/* Showing the wrong file beside the right numbers would mislead, so each candidate is checked
 * against the profile. One that does not fit is shown only if it lies where the profile or the user
 * said, and with a warning. */
#include "request/source.h"

#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "request/source_disassembly.h"
#include "request/source_search.h"

enum { MAX_SOURCE_BYTES = 32 * MIB, MARGIN_LINE_COUNT = 4 };

#define OPTION(field) offsetof(struct source_options, field)

const struct flag source_flags[] = {
    {"source-path", "DIR", NULL, flag_parse_list, OPTION(source_paths),
     "look for source files in DIR first; repeatable", .is_local = true},
    {"trim-path", "PREFIX", NULL, flag_parse_list, OPTION(trim_paths),
     "drop PREFIX from the profile's paths before looking; repeatable", .is_local = true},
    {"disasm", NULL, NULL, flag_parse_bool, OPTION(disassemble),
     "annotate the instructions of --binary, through objdump", .is_local = true},
    {0},
};

/* The files that were read, each once. */
struct shelf {
    struct arena *arena;
    struct interner paths;
    VECTOR(text_vector) files; /* the lines of each; none if it could not be read */
};

static text_vector read_lines(struct shelf *shelf, const char *path)
{
    uint32_t index = interner_add_text(shelf->arena, &shelf->paths, path);
    if (index < shelf->files.count)
        return shelf->files.items[index];
    const char *text = "";
    error_free(file_read_text(shelf->arena, path, MAX_SOURCE_BYTES, &text));
    text_vector lines = {0};
    while (*text) {
        size_t length = strcspn(text, "\n");
        VECTOR_PUSH(shelf->arena, &lines, arena_text_part(shelf->arena, text, length));
        text += length + (text[length] == '\n');
    }
    VECTOR_PUSH(shelf->arena, &shelf->files, lines);
    return lines;
}

/* The number of the Go declaration that line `number` lies in, or 0. */
static size_t find_go_declaration(const text_vector *file, size_t number)
{
    for (size_t at = number; at > 0; at--) {
        if (text_starts_with(file->items[at - 1], "func "))
            return at;
        if (at < number && file->items[at - 1][0] == '}')
            break;
    }
    return 0;
}

/* Whether "func (r *T) Name(" on line `number` declares the function, or one that its closure lies
 * in. */
static bool declares(struct arena *arena, const text_vector *file, size_t number,
                     const struct source_function *function)
{
    const char *name = file->items[number - 1] + strlen("func ");
    if (*name == '(')
        name += strcspn(name, ")");
    name += strspn(name, ") ");
    const char *part = arena_printf(arena, ".%.*s", (int)strcspn(name, "([ "), name);
    if (text_ends_with(function->name, part))
        return !function->start_line || function->start_line == (int64_t)number;
    for (const char *at = function->name; (at = strstr(at, part)); at++)
        if (strchr(".[-", at[strlen(part)]))
            return true;
    return false;
}

/* Lines that only the base has are not asked to fit: the text is that of the newer side. */
static bool file_fits(struct arena *arena, const text_vector *file,
                      const struct source_function *function)
{
    bool is_declared = text_ends_with(function->file, ".go") && !strstr(function->name, ".init") &&
                       !strstr(function->name, ".glob.");
    for (size_t i = 0; i < function->lines.count; i++) {
        const struct source_line *line = &function->lines.items[i];
        if (!line->number || (line->values.cum.new == 0 && function->values.cum.new != 0))
            continue;
        if ((size_t)line->number > file->count)
            return false;
        size_t start = is_declared ? find_go_declaration(file, (size_t)line->number) : 0;
        if (is_declared && (!start || !declares(arena, file, start, function)))
            return false;
    }
    return true;
}

static size_t first_line_to_show(const text_vector *file, const struct source_function *function,
                                 size_t first_sampled)
{
    if (function->start_line > 0 && (size_t)function->start_line <= first_sampled)
        return (size_t)function->start_line;
    size_t start = first_sampled <= file->count ? find_go_declaration(file, first_sampled) : 0;
    return start ? start : first_sampled - MIN(first_sampled - 1, MARGIN_LINE_COUNT);
}

/* Puts the file's lines around the sampled ones. Those that it does not have stay without text. */
static void merge_text(struct arena *arena, const text_vector *file,
                       struct source_function *function)
{
    const source_lines *sampled = &function->lines;
    source_lines lines = {0};
    size_t next = 0;
    if (!sampled->items[0].number)
        VECTOR_PUSH(arena, &lines, sampled->items[next++]);
    if (next == sampled->count)
        return;
    size_t last_sampled = (size_t)sampled->items[sampled->count - 1].number;
    size_t last = MIN(file->count, last_sampled + MARGIN_LINE_COUNT);
    for (size_t number = first_line_to_show(file, function, (size_t)sampled->items[next].number);
         number <= last; number++) {
        struct source_line line = {.number = (int64_t)number};
        if (next < sampled->count && sampled->items[next].number == line.number)
            line = sampled->items[next++];
        line.text = file->items[number - 1];
        VECTOR_PUSH(arena, &lines, line);
        if (number >= last_sampled && line.text[0] == '}')
            break;
    }
    while (next < sampled->count)
        VECTOR_PUSH(arena, &lines, sampled->items[next++]);
    source_elide(&lines);
    function->lines = lines;
}

static void annotate_function(struct shelf *shelf, const struct source_options *options,
                              struct source_function *function, text_vector *warnings)
{
    struct arena *arena = shelf->arena;
    source_candidates candidates = source_search(arena, options, function->file);
    text_vector chosen = {0};
    bool fits = false;
    for (size_t i = 0; i < candidates.count && !fits; i++) {
        text_vector file = read_lines(shelf, candidates.items[i].path);
        fits = file.count && file_fits(arena, &file, function);
        if (fits || (file.count && !function->path && !candidates.items[i].is_guess)) {
            function->path = candidates.items[i].path;
            chosen = file;
        }
    }
    if (!function->path)
        return;
    if (!fits)
        ADD_MESSAGE(arena, warnings,
                    "%s does not have %s at the profile's lines; it may be another version",
                    function->path, function->name);
    merge_text(arena, &chosen, function);
}

struct error *source_annotate(struct arena *arena, const struct stack_set *stacks,
                              const char *pattern, const struct source_options *options,
                              const char *binary_path, const struct source_result **out)
{
    if (options->disassemble && (!binary_path || options->is_confined))
        return error_new(ERROR_USAGE,
                         "--disasm needs --binary FILE, the program that was profiled");
    struct source_result *result = ARENA_NEW(arena, struct source_result);
    TRY(source_sum(arena, stacks, pattern, options->disassemble, (size_t)options->top_count,
                   result));
    result->sides = options->sides;
    struct shelf shelf = {arena};
    if (options->disassemble)
        TRY(source_disassemble(arena, stacks, binary_path, result));
    else
        for (size_t i = 0; i < result->functions.count; i++)
            annotate_function(&shelf, options, &result->functions.items[i], &result->warnings);
    *out = result;
    return NULL;
}
