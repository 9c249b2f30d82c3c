#include "profile/binary.h"

#include "base/buffer.h"
#include "base/dynamic_load.h"
#include "base/text.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>

enum { MAX_SCOPE_DEPTH = 512 };

#define LIBDW_FUNCTIONS(X)          \
    X(dwfl_begin)                   \
    X(dwfl_end)                     \
    X(dwfl_errmsg)                  \
    X(dwfl_report_elf)              \
    X(dwfl_report_end)              \
    X(dwfl_standard_find_debuginfo) \
    X(dwfl_offline_section_address) \
    X(dwfl_module_getelf)           \
    X(dwfl_module_build_id)         \
    X(dwfl_module_addrinfo)         \
    X(dwfl_module_addrdie)          \
    X(dwfl_module_nextcu)           \
    X(dwarf_child)                  \
    X(dwarf_siblingof)              \
    X(dwarf_tag)                    \
    X(dwarf_haspc)                  \
    X(dwarf_attr_integrate)         \
    X(dwarf_formstring)             \
    X(dwarf_formudata)              \
    X(dwarf_getsrc_die)             \
    X(dwarf_lineno)                 \
    X(dwarf_linesrc)                \
    X(dwarf_getsrcfiles)            \
    X(dwarf_filesrc)                \
    X(dwarf_srclang)                \
    X(gelf_getehdr)                 \
    X(gelf_getphdr)

struct libdw {
#define X(name) __typeof__(name) *(name);
    LIBDW_FUNCTIONS(X)
#undef X
};

struct binary {
    struct arena *arena;
    struct libdw lib;
    Dwfl_Callbacks callbacks;
    Dwfl *session;
    Dwfl_Module *module;
    const char *build_id;
    bool is_fixed;              /* not position-independent */
    VECTOR(GElf_Phdr) segments; /* of code */
    source_call_vector calls;
};

/* A search through one compilation unit. */
struct search {
    struct binary *binary;
    Dwarf_Die *unit;
    Dwarf_Addr address;
};

static struct error *libdw_load(struct libdw *lib)
{
    const struct dynamic_symbol symbols[] = {
#define X(name) {#name, &lib->name},
        LIBDW_FUNCTIONS(X)
#undef X
    };
    return dynamic_load("libdw.so.1", "libdw1", symbols, COUNT_OF(symbols));
}

static void read_headers(struct binary *binary, Elf *elf)
{
    GElf_Ehdr header;
    GElf_Phdr segment;
    binary->is_fixed = binary->lib.gelf_getehdr(elf, &header) && header.e_type == ET_EXEC;
    for (int i = 0; binary->lib.gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
            VECTOR_PUSH(binary->arena, &binary->segments, segment);

    SCOPED(buffer_release) struct buffer digits = {0};
    const unsigned char *bits = NULL;
    GElf_Addr ignored = 0;
    int size = binary->lib.dwfl_module_build_id(binary->module, &bits, &ignored);
    for (int i = 0; i < size; i++)
        buffer_printf(&digits, "%02x", bits[i]);
    binary->build_id = arena_text(binary->arena, buffer_text(&digits));
}

struct error *binary_open(struct arena *arena, const char *path, struct binary **out)
{
    if (access(path, R_OK) != 0)
        return error_from_errno("cannot open");
    SCOPED(binary_close) struct binary *binary = ARENA_NEW(arena, struct binary);
    const struct libdw *lib = &binary->lib;
    binary->arena = arena;
    TRY(libdw_load(&binary->lib));
    binary->callbacks = (Dwfl_Callbacks){.find_debuginfo = lib->dwfl_standard_find_debuginfo,
                                         .section_address = lib->dwfl_offline_section_address};
    binary->session = lib->dwfl_begin(&binary->callbacks);
    if (!binary->session)
        memory_exhausted();
    /* Reported without a bias, so the module's addresses are the file's own. */
    binary->module = lib->dwfl_report_elf(binary->session, path, path, -1, 0, true);
    lib->dwfl_report_end(binary->session, NULL, NULL);
    GElf_Addr bias = 0;
    Elf *elf = binary->module ? lib->dwfl_module_getelf(binary->module, &bias) : NULL;
    if (!elf)
        return error_new(ERROR_BAD_INPUT, "%s", lib->dwfl_errmsg(-1));
    read_headers(binary, elf);
    *out = binary;
    binary = NULL;
    return NULL;
}

void binary_close(struct binary **binary)
{
    if (*binary && (*binary)->session)
        (*binary)->lib.dwfl_end((*binary)->session);
    *binary = NULL;
}

const char *binary_build_id(const struct binary *binary)
{
    return binary->build_id;
}

/* A mapping says where in the file an address lies, and a segment what the linker called that. */
static bool address_in_file(const struct binary *binary, const struct mapping *mapping,
                            uint64_t address, Dwarf_Addr *out)
{
    for (size_t i = 0; i < binary->segments.count; i++) {
        const GElf_Phdr *segment = &binary->segments.items[i];
        uint64_t position = address - segment->p_vaddr;
        if (mapping && !(binary->is_fixed && position < segment->p_filesz))
            position = address - mapping->start + mapping->offset - segment->p_offset;
        *out = segment->p_vaddr + position;
        if (position < segment->p_filesz)
            return true;
    }
    return false;
}

static const char *attribute_text(const struct libdw *lib, Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return lib->dwarf_formstring(lib->dwarf_attr_integrate(entry, name, &attribute));
}

static int64_t attribute_number(const struct libdw *lib, Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    lib->dwarf_formudata(lib->dwarf_attr_integrate(entry, name, &attribute), &value);
    return (int64_t)MIN(value, INT32_MAX);
}

static void call_set_position(struct source_call *call, const char *file, int64_t line)
{
    call->file = file ? file : "";
    call->line = line;
}

/* An inlined call also tells where in its caller it stands. */
static void call_add(const struct search *search, Dwarf_Die *entry)
{
    const struct libdw *lib = &search->binary->lib;
    source_call_vector *calls = &search->binary->calls;
    Dwarf_Files *files = NULL;
    if (calls->count && lib->dwarf_getsrcfiles(search->unit, &files, NULL) == 0) {
        size_t file = (size_t)attribute_number(lib, entry, DW_AT_call_file);
        call_set_position(&calls->items[calls->count - 1],
                          lib->dwarf_filesrc(files, file, NULL, NULL),
                          attribute_number(lib, entry, DW_AT_call_line));
    }
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    const char *name = NULL;
    for (size_t i = 0; !name && i < COUNT_OF(names); i++)
        name = attribute_text(lib, entry, names[i]);
    VECTOR_PUSH(search->binary->arena, calls,
                (struct source_call){.function = name ? name : "",
                                     .file = "",
                                     .start_line = attribute_number(lib, entry, DW_AT_decl_line)});
}

static bool tag_groups_functions(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_subprogram;
}

/* libdw's own dwarf_getscopes() does not look into namespaces, where clang and Rust put code. */
// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_SCOPE_DEPTH
static bool scopes_descend(const struct search *search, Dwarf_Die *parent, int depth)
{
    const struct libdw *lib = &search->binary->lib;
    Dwarf_Die entry;
    if (depth == MAX_SCOPE_DEPTH || lib->dwarf_child(parent, &entry) != 0)
        return false;
    do {
        int tag = lib->dwarf_tag(&entry);
        bool is_call = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if ((is_call || tag == DW_TAG_lexical_block) &&
            lib->dwarf_haspc(&entry, search->address) > 0) {
            if (is_call)
                call_add(search, &entry);
            scopes_descend(search, &entry, depth + 1);
            return true;
        }
        if (tag_groups_functions(tag) && scopes_descend(search, &entry, depth + 1))
            return true;
    } while (lib->dwarf_siblingof(&entry, &entry) == 0);
    return false;
}

/* Go and clang write no index of addresses, so their units are searched in turn. */
static bool unit_find(struct binary *binary, Dwarf_Addr address, struct search *out)
{
    const struct libdw *lib = &binary->lib;
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = lib->dwfl_module_addrdie(binary->module, address, &bias);
    if (!unit || lib->dwarf_haspc(unit, address - bias) <= 0) {
        unit = lib->dwfl_module_nextcu(binary->module, NULL, &bias);
        while (unit && lib->dwarf_haspc(unit, address - bias) <= 0)
            unit = lib->dwfl_module_nextcu(binary->module, unit, &bias);
    }
    *out = (struct search){binary, unit, address - bias};
    return unit != NULL;
}

/* NULL if no symbol covers the address. This scans the whole table. */
static const char *symbol_at(const struct binary *binary, Dwarf_Addr address)
{
    GElf_Off offset = 0;
    GElf_Sym symbol;
    const char *name = binary->lib.dwfl_module_addrinfo(binary->module, address, &offset, &symbol,
                                                        NULL, NULL, NULL);
    return !text_is_empty(name) && offset < symbol.st_size ? name : NULL;
}

/* GCC gives a local C++ function only its bare name; its symbol has the namespace and class too. */
static void call_qualify(const struct search *search, Dwarf_Addr address, struct source_call *call)
{
    int language = search->binary->lib.dwarf_srclang(search->unit);
    bool is_cpp = language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_11 ||
                  language == DW_LANG_C_plus_plus_14;
    if (!is_cpp || text_starts_with(call->function, "_Z"))
        return;
    const char *symbol = symbol_at(search->binary, address);
    if (symbol && text_starts_with(symbol, "_Z"))
        call->function = symbol;
}

static void calls_from_debug_info(struct binary *binary, Dwarf_Addr address)
{
    const struct libdw *lib = &binary->lib;
    struct search search;
    if (!unit_find(binary, address, &search))
        return;
    scopes_descend(&search, search.unit, 0);
    if (!binary->calls.count)
        return;
    call_qualify(&search, address, &binary->calls.items[0]);
    Dwarf_Line *row = lib->dwarf_getsrc_die(search.unit, search.address);
    int line = 0;
    if (lib->dwarf_lineno(row, &line) == 0)
        call_set_position(&binary->calls.items[binary->calls.count - 1],
                          lib->dwarf_linesrc(row, NULL, NULL), line);
}

source_call_vector binary_calls_at(struct binary *binary, const struct mapping *mapping,
                                   uint64_t address)
{
    Dwarf_Addr linked = 0;
    binary->calls.count = 0;
    if (!address_in_file(binary, mapping, address, &linked))
        return binary->calls;
    calls_from_debug_info(binary, linked);
    const char *symbol = binary->calls.count ? NULL : symbol_at(binary, linked);
    if (symbol)
        VECTOR_PUSH(binary->arena, &binary->calls, (struct source_call){symbol, ""});
    return binary->calls;
}
