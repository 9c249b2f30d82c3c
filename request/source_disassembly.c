/* Samples lead to symbols by address, never by name, so an inlined function is shown within each
 * function that holds a copy of it. objdump is asked once for the tables and once for each symbol,
 * because disassembling a whole service takes minutes. */
#include "request/source_disassembly.h"

#include "base/file.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>

struct section {
    uint64_t size, address, file_offset;
};

struct symbol {
    const char *name;
    uint64_t address, size;
    source_lines instructions; /* once it has been disassembled */
};

struct binary {
    struct arena *arena;
    const char *path;
    VECTOR(struct section) sections;
    VECTOR(struct symbol) symbols;
};

static struct error *run_objdump(struct arena *arena, const char *const *arguments,
                                 text_vector *out)
{
    SCOPED(buffer_release) struct buffer output = {0};
    struct subprocess_call call = {.arguments = arguments,
                                   .package = "binutils",
                                   .timeout_ns = 2 * MINUTE_NS,
                                   .max_output_bytes = 512 * MIB};
    TRY(subprocess_run(&call, &output));
    *out = text_split(arena, buffer_text(&output), '\n');
    return NULL;
}

/* "0 .text 0009c3a6 0000000000401000 0000000000401000 00001000 2**5 CONTENTS, ..., CODE" */
static void read_section(struct binary *binary, const char *line)
{
    text_vector fields = text_split(binary->arena, line, ' ');
    if (fields.count > 6)
        VECTOR_PUSH(binary->arena, &binary->sections,
                    (struct section){strtoull(fields.items[2], NULL, 16),
                                     strtoull(fields.items[3], NULL, 16),
                                     strtoull(fields.items[5], NULL, 16)});
}

/* "0000000000401000 g     F .text\t0000000000000059 main.run" */
static void read_symbol(struct binary *binary, const char *line)
{
    const char *tab = strchr(line, '\t'), *mark = strstr(line, " F ");
    if (!tab || !mark || mark > tab)
        return;
    char *name;
    uint64_t size = strtoull(tab + 1, &name, 16);
    name += strspn(name, " ");
    name += text_starts_with(name, ".hidden ") ? strlen(".hidden ") : 0;
    VECTOR_PUSH(binary->arena, &binary->symbols,
                (struct symbol){name, strtoull(line, NULL, 16), size});
}

static struct error *read_tables(struct binary *binary)
{
    text_vector lines;
    TRY(run_objdump(binary->arena,
                    (const char *const[]){"objdump", "--section-headers", "--syms", "--wide",
                                          binary->path, NULL},
                    &lines));
    for (size_t i = 0; i < lines.count; i++) {
        if (strstr(lines.items[i], " 2**") && strstr(lines.items[i], "CODE"))
            read_section(binary, lines.items[i]);
        else
            read_symbol(binary, lines.items[i]);
    }
    if (!binary->symbols.count)
        return error_new(ERROR_BAD_INPUT,
                         "it has no symbol table; pass the same build before it was stripped");
    return NULL;
}

/* 0 if no code is there. */
static uint64_t address_at_offset(const struct binary *binary, uint64_t offset)
{
    for (size_t i = 0; i < binary->sections.count; i++) {
        const struct section *section = &binary->sections.items[i];
        if (offset - section->file_offset < section->size)
            return offset - section->file_offset + section->address;
    }
    return 0;
}

static struct symbol *symbol_at(const struct binary *binary, uint64_t address)
{
    for (size_t i = 0; address && i < binary->symbols.count; i++)
        if (address - binary->symbols.items[i].address < binary->symbols.items[i].size)
            return &binary->symbols.items[i];
    return NULL;
}

static struct error *read_instructions(struct binary *binary, struct symbol *symbol)
{
    struct arena *arena = binary->arena;
    text_vector lines;
    TRY(run_objdump(
        arena,
        (const char *const[]){
            "objdump", "--disassemble", "--no-show-raw-insn", "--demangle",
            arena_printf(arena, "--start-address=%#" PRIx64, symbol->address),
            arena_printf(arena, "--stop-address=%#" PRIx64, symbol->address + symbol->size),
            binary->path, NULL},
        &lines));
    for (size_t i = 0; i < lines.count; i++) {
        char *rest;
        uint64_t address = strtoull(lines.items[i], &rest, 16);
        if (rest[0] == ':' && (rest[1] == '\t' || rest[1] == ' ') && address >= symbol->address)
            VECTOR_PUSH(
                arena, &symbol->instructions,
                (struct source_line){.address = address, .text = text_trim(arena, rest + 1)});
    }
    if (!symbol->instructions.count)
        return error_new(ERROR_BAD_INPUT, "objdump shows no instruction in %s", symbol->name);
    return NULL;
}

/* Whether some frame at this offset is named as the symbol is, or has a name that cannot tell. */
static bool is_named_alike(const struct stack_set *stacks, uint64_t offset,
                           const struct symbol *symbol)
{
    for (size_t i = 0; i < stacks->frames.count; i++) {
        const char *name = stacks->frames.items[i].name;
        if (stacks->frames.items[i].address == offset &&
            strncmp(symbol->name, name, strcspn(name, "[<")) == 0)
            return true;
    }
    return text_starts_with(symbol->name, "_Z") || text_starts_with(symbol->name, "_R");
}

/* Adds the symbol's instructions to `lines`, and returns where they start. */
static size_t append_symbol(struct arena *arena, const struct symbol *symbol, source_lines *lines)
{
    size_t first = lines->count;
    for (size_t i = 0; i < symbol->instructions.count; i++)
        VECTOR_PUSH(arena, lines, symbol->instructions.items[i]);
    lines->items[first].follows_gap = first > 0;
    return first;
}

static struct error *annotate_function(struct binary *binary, const struct stack_set *stacks,
                                       struct source_function *function, size_t *stray_count)
{
    source_lines lines = {0};
    const struct symbol *current = NULL;
    size_t position = 0;
    for (size_t i = 0; i < function->lines.count; i++) {
        struct source_line sampled = function->lines.items[i];
        uint64_t address = address_at_offset(binary, sampled.address);
        struct symbol *symbol = symbol_at(binary, address);
        if (!symbol || !is_named_alike(stacks, sampled.address, symbol)) {
            ++*stray_count;
            sampled.text = "(not in this binary)";
            sampled.follows_gap = lines.count > 0;
            VECTOR_PUSH(binary->arena, &lines, sampled);
            current = NULL;
            continue;
        }
        if (!symbol->instructions.count)
            TRY(read_instructions(binary, symbol));
        if (symbol != current)
            position = append_symbol(binary->arena, symbol, &lines);
        current = symbol;
        /* A caller's address points into its call instruction, not at its start. */
        while (position + 1 < lines.count && lines.items[position + 1].address <= address)
            position++;
        source_line_absorb(&lines.items[position], &sampled, stacks);
    }
    source_elide(&lines);
    function->lines = lines;
    function->path = binary->path;
    return NULL;
}

static bool has_addresses(const struct stack_set *stacks)
{
    for (size_t i = 0; i < stacks->frames.count; i++)
        if (stacks->frames.items[i].address)
            return true;
    return !stacks->frames.count;
}

struct error *source_disassemble(struct arena *arena, const struct stack_set *stacks,
                                 const char *binary_path, struct source_result *result)
{
    if (!has_addresses(stacks))
        return error_new(
            ERROR_USAGE,
            "--disasm needs profile files that hold addresses; stored snapshots keep lines only");
    if (!file_exists(binary_path))
        return error_new(ERROR_NOT_FOUND, "--binary %s: no such file", binary_path);
    /* objdump would read "-x" as an option and "@x" as a file of options. */
    struct binary binary = {
        arena, strchr("-@", *binary_path) ? arena_printf(arena, "./%s", binary_path) : binary_path};
    size_t stray_count = 0;
    TRY_WRAP(read_tables(&binary), "reading %s", binary_path);
    for (size_t i = 0; i < result->functions.count; i++)
        TRY_WRAP(annotate_function(&binary, stacks, &result->functions.items[i], &stray_count),
                 "disassembling %s", binary_path);
    if (stray_count)
        ADD_MESSAGE(arena, &result->warnings,
                    "%s has other code at %zu of the sampled addresses; --disasm "
                    "needs the very build that ran%s",
                    binary_path, stray_count, stacks->has_base ? " on both sides" : "");
    return NULL;
}
