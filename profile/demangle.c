/* binutils' c++filt knows C++ and both of Rust's schemes. As another process it also keeps a
 * demangler, which a crafted symbol can crash or stall, away from this one. */
#include "profile/frames.h"

#include "base/subprocess.h"
#include "base/text.h"
#include "base/units.h"
#include "profile/scanner.h"

#define SYMBOL_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.@"

/* The symbol without the underscore that macOS adds, or NULL if it is not mangled. */
static const char *mangled_symbol(const char *name)
{
    name += text_starts_with(name, "__");
    bool has_prefix = text_starts_with(name, "_Z") || text_starts_with(name, "_R");
    return has_prefix && bytes_consist_of(bytes_of(name), SYMBOL_CHARACTERS) ? name : NULL;
}

struct error *frames_demangle(struct builder *builder)
{
    struct stack_table *stack_table = &builder->profile.stack_table;
    SCOPED(buffer_release) struct buffer symbols = {0};
    SCOPED(buffer_release) struct buffer names = {0};
    for (size_t i = 0; i < stack_table->functions.count; i++) {
        const char *symbol = mangled_symbol(stack_table->functions.items[i].name);
        if (symbol)
            buffer_printf(&symbols, "%s\n", symbol);
    }
    if (!symbols.size)
        return NULL;
    const char *const arguments[] = {"c++filt", "--no-params", "--no-verbose",
                                     "--no-strip-underscore", NULL};
    struct subprocess_call call = {.arguments = arguments,
                                   .package = "binutils",
                                   .input = buffer_bytes(&symbols),
                                   .timeout_ns = MINUTE_NS,
                                   .max_output_bytes = (size_t)builder->options.max_memory_bytes};
    TRY_WRAP(subprocess_run(&call, &names), "demangling");
    struct lines lines = {.rest = buffer_bytes(&names)};
    for (size_t i = 0; i < stack_table->functions.count; i++) {
        struct function *function = &stack_table->functions.items[i];
        const char *symbol = mangled_symbol(function->name);
        struct bytes name;
        if (symbol && lines_take(&lines, &name) && name.size && !bytes_equal(name, symbol))
            function->name = builder_text(builder, name);
    }
    return NULL;
}
