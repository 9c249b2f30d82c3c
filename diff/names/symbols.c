#include "diff/names/symbols.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/names/native.h"

#include <ctype.h>

/* A list, because a module path need not have a dot: `module myapp`. */
static const char standard_roots[] =
    " archive bufio bytes cmp compress container context crypto database debug embed encoding"
    " errors expvar flag fmt go hash html image index internal io iter log maps math mime net os"
    " path plugin reflect regexp runtime slices sort strconv strings structs sync syscall testing"
    " text time unicode unique unsafe vendor weak java javax jdk sun ";

static const char *const standard_prefixes[] = {"node:", "type:", "type.."};

static const char *const assembly_functions[] = {"gcWriteBarrier", "aeshashbody", "memeqbody",
                                                 "cmpbody", "indexbytebody"};

static const char *const reflection_prefixes[] = {
    "encoding/json",
    "reflect.",
    "github.com/json-iterator/",
    "github.com/goccy/go-json",
    "github.com/bytedance/sonic",
};

static bool starts_with_any(const char *name, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (*name == *prefixes[i] && text_starts_with(name, prefixes[i]))
            return true;
    return false;
}

size_t symbol_package_length(const char *name)
{
    size_t end = strcspn(name, "[(< :");
    const char *slash = memrchr(name, '/', end);
    const char *start = slash ? slash : name;
    const char *dot = memchr(start, '.', end - (size_t)(start - name));
    return dot ? (size_t)(dot - name) : 0;
}

static bool is_standard(const char *name, size_t package_length)
{
    if (starts_with_any(name, standard_prefixes, COUNT_OF(standard_prefixes)))
        return true;
    if (!package_length) {
        for (size_t i = 0; i < COUNT_OF(assembly_functions); i++)
            if (text_equal(name, assembly_functions[i]))
                return true;
        return false;
    }
    char root[16] = " ";
    size_t length = MIN(strcspn(name, "/"), package_length);
    if (length + 2 >= sizeof root || memchr(name, '.', length))
        return false;
    memcpy(root + 1, name, length);
    root[length + 1] = ' ';
    return strstr(standard_roots, root);
}

static bool is_initializer(const char *symbol)
{
    return text_equal(symbol, "init") || text_starts_with(symbol, "map.init.") ||
           (text_starts_with(symbol, "init.") && !text_starts_with(symbol, "init.func") &&
            !strstr(symbol, ".func"));
}

static uint8_t native_classes(enum native_role role)
{
    return (uint8_t)((role >= NATIVE_STANDARD ? SYMBOL_STANDARD : 0) |
                     (role >= NATIVE_INTERNAL ? SYMBOL_RUNTIME : 0) |
                     (role == NATIVE_ENTRY ? SYMBOL_ENTRY : 0));
}

uint8_t library_classes(const char *path)
{
    return native_classes(native_library_role(path));
}

uint8_t symbol_classes(const char *name)
{
    size_t package_length = symbol_package_length(name);
    bool is_like_go = package_length && !strpbrk(name, ": ") && *name != '_';
    enum native_role role = is_like_go ? NATIVE_OTHER : native_function_role(name);
    if (role != NATIVE_OTHER)
        return native_classes(role);
    unsigned classes = is_standard(name, package_length) ? SYMBOL_STANDARD : 0;
    if (package_length && is_initializer(name + package_length + 1))
        classes |= SYMBOL_INIT;
    if (starts_with_any(name, reflection_prefixes, COUNT_OF(reflection_prefixes)))
        classes |= SYMBOL_REFLECTION;
    if (!(classes & SYMBOL_STANDARD))
        return (uint8_t)(classes | (strstr(name, "/godeltaprof") ? SYMBOL_PROFILER : 0));
    if (text_starts_with(name, "runtime.") || text_starts_with(name, "internal/"))
        classes |= SYMBOL_RUNTIME;
    if (text_starts_with(name, "runtime.doInit"))
        classes |= SYMBOL_INIT;
    /* pprof.Do only attaches labels to the program's own work. */
    if ((text_starts_with(name, "runtime/pprof.") && !text_equal(name, "runtime/pprof.Do")) ||
        text_starts_with(name, "net/http/pprof."))
        classes |= SYMBOL_PROFILER;
    if (text_equal(name, "regexp.compile") || text_equal(name, "regexp.Compile") ||
        text_equal(name, "regexp.MustCompile"))
        classes |= SYMBOL_REGEXP_COMPILE;
    return (uint8_t)classes;
}

size_t symbol_repository_length(const char *name, size_t package_length)
{
    static const char *const forges[] = {"github.com/", "gitlab.com/", "bitbucket.org/",
                                         "codeberg.org/", "golang.org/x/"};
    size_t length = MIN(strcspn(name, "/"), package_length);
    int further =
        starts_with_any(name, forges, COUNT_OF(forges)) ? 2 : memchr(name, '.', length) != NULL;
    for (; further && length < package_length; further--)
        length += 1 + strcspn(name + length + 1, "/");
    return MIN(length, package_length);
}

const char *symbol_package(struct arena *arena, const char *name)
{
    size_t length = symbol_package_length(name);
    if (length)
        return arena_text_part(arena, name, length);
    size_t end = strcspn(name, "(<");
    for (size_t i = 1; i + 1 < end; i++)
        if (name[i] == ':' && name[i + 1] == ':')
            length = i;
    return length ? arena_text_part(arena, name, length) : NULL;
}

const char *symbol_module(struct arena *arena, const char *name)
{
    if (symbol_classes(name) & SYMBOL_STANDARD)
        return "std";
    const char *vendored = strstr(name, "/vendor/");
    if (vendored && (size_t)(vendored - name) < symbol_package_length(name))
        name = vendored + strlen("/vendor/");
    size_t package_length = symbol_package_length(name);
    if (!package_length) {
        const char *colons = strstr(name, "::");
        return colons ? arena_text_part(arena, name, (size_t)(colons - name)) : NULL;
    }
    size_t length = symbol_repository_length(name, package_length);
    if (text_starts_with(name + length, "/v")) {
        size_t digits = strspn(name + length + 2, "0123456789");
        if (digits && strchr("/.", name[length + 2 + digits]))
            length += 2 + digits;
    }
    return arena_text_part(arena, name, length);
}

static const struct {
    const char *prefix, *type;
} known_allocations[] = {
    {"bytes.", "[]byte"},
    {"bufio.", "[]byte (bufio buffer)"},
    {"io.", "[]byte"},
    {"io/ioutil.", "[]byte"},
    {"os.ReadFile", "[]byte"},
    {"os.readFile", "[]byte"},
    {"internal/bytealg.MakeNoZero", "string"},
    {"strings.genSplit", "[]string"},
    {"strings.Fields", "[]string"},
    {"strings.", "string"},
    {"strconv.", "string"},
    {"internal/stringslite.", "string"},
    {"fmt.Sprint", "string"},
    {"fmt.Errorf", "error"},
    {"errors.New", "error"},
    {"runtime.concatstring", "string"},
    {"runtime.slicebytetostring", "string"},
    {"runtime.rawstring", "string"},
    {"runtime.stringtoslicebyte", "[]byte"},
    {"runtime.growslice", "slice"},
    {"runtime.makeslice", "slice"},
    {"slices.", "slice"},
    {"reflect.unsafe_NewArray", "slice"},
    {"reflect.growslice", "slice"},
    {"reflect.MakeSlice", "slice"},
    {"runtime.makemap", "map"},
    {"runtime.mapassign", "map"},
    {"runtime.hashGrow", "map"},
    {"internal/runtime/maps.", "map"},
    {"reflect.mapassign", "map"},
    {"reflect.makemap", "map"},
    {"maps.", "map"},
    {"runtime.makechan", "channel"},
    {"runtime.malg", "goroutine"},
    {"runtime.allocm", "thread"},
    {"regexp", "regexp.Regexp"},
    {"compress/flate.", "compressor"},
};

/* "cache.NewEntry" gives "cache.Entry". */
static const char *constructed_type(struct arena *arena, const char *name)
{
    size_t package_length = symbol_package_length(name);
    const char *symbol = strrchr(name, '.');
    if (!package_length ||
        (!text_starts_with(symbol, ".New") && !text_starts_with(symbol, ".new")) ||
        !isupper((unsigned char)symbol[4]))
        return NULL;
    return arena_printf(arena, "%s.%s",
                        text_base_name(arena_text_part(arena, name, package_length)), symbol + 4);
}

const char *symbol_guess_type(struct arena *arena, const char *leaf, const char *owner,
                              int64_t object_bytes)
{
    for (size_t i = 0; i < COUNT_OF(known_allocations); i++)
        if (text_starts_with(leaf, known_allocations[i].prefix))
            return known_allocations[i].type;
    const char *constructed = constructed_type(arena, leaf);
    if (constructed)
        return constructed;
    const char *package = symbol_package(arena, owner);
    const char *where = package ? text_base_name(package) : owner;
    if (!object_bytes)
        return arena_printf(arena, "object of %s", where);
    /* Go's size classes end at 32 KiB. What is larger is an array of some length. */
    if (object_bytes > 32 * KIB)
        return arena_printf(arena, "large slice or map of %s", where);
    return arena_printf(arena, "%s object of %s", value_format((double)object_bytes, "bytes").text,
                        where);
}
