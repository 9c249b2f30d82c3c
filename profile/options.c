#include "profile/options.h"

#include "base/units.h"

#define DEFAULT_FILE_MIB 256
#define DEFAULT_INFLATED_MIB 256
#define DEFAULT_MEMORY_MIB 512

#define QUOTE(number) #number
#define MIB_TEXT(number) QUOTE(number) "MiB"
#define FIELD(name) offsetof(struct parse_options, name)

const struct flag parse_flags[] = {
    {"binary", "FILE", NULL, flag_parse_text, FIELD(binary_path),
     "name native frames from this executable, or those in this directory", .is_local = true},
    {"demangle", NULL, NULL, flag_parse_bool, FIELD(demangle),
     "demangle the C++ and Rust names in profile files", .is_local = true},
    {"max-file-size", "SIZE", MIB_TEXT(DEFAULT_FILE_MIB), flag_parse_size, FIELD(max_file_bytes),
     "refuse a larger profile", .is_local = true},
    {"max-inflated-size", "SIZE", MIB_TEXT(DEFAULT_INFLATED_MIB), flag_parse_size,
     FIELD(max_inflated_bytes), "refuse a profile that decompresses to more", .is_local = true},
    {"max-profile-memory", "SIZE", MIB_TEXT(DEFAULT_MEMORY_MIB), flag_parse_size,
     FIELD(max_memory_bytes), "refuse a profile that takes more memory to read", .is_local = true},
    {0},
};

struct parse_options parse_options_resolve(const struct parse_options *options)
{
    struct parse_options resolved = options ? *options : (struct parse_options){0};
    if (resolved.max_file_bytes <= 0)
        resolved.max_file_bytes = DEFAULT_FILE_MIB * MIB;
    if (resolved.max_inflated_bytes <= 0)
        resolved.max_inflated_bytes = DEFAULT_INFLATED_MIB * MIB;
    if (resolved.max_memory_bytes <= 0)
        resolved.max_memory_bytes = DEFAULT_MEMORY_MIB * MIB;
    return resolved;
}

struct error *size_limit_error(const char *what, int64_t limit_bytes, const char *flag)
{
    return error_new(ERROR_TOO_LARGE, "%s the limit of %s; raise it with --%s", what,
                     value_format((double)limit_bytes, "bytes").text, flag);
}

struct error *file_size_error(int64_t limit_bytes)
{
    return size_limit_error("the profile is larger than", limit_bytes, "max-file-size");
}

struct error *parse_options_check_memory(const struct parse_options *options, size_t needed_bytes)
{
    int64_t limit_bytes = parse_options_resolve(options).max_memory_bytes;
    if (needed_bytes <= (size_t)limit_bytes)
        return NULL;
    return size_limit_error("reading it takes more memory than", limit_bytes, "max-profile-memory");
}
