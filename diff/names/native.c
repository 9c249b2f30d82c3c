#include "diff/names/native.h"

#include "base/text.h"

/* clang-format off */
/* Each word of a list is a whole name, or the start of one if it ends with a star. */

/* An entry may have any of these prefixes, in this order. */
static const char *const allocator_prefixes[] = {"_rjem_", "je_", "tc_",     "mi_",  "sn_",
                                                 "__GI_", "__libc_", "_", "_"};
static const char *const allocator_entries[] = {
    "malloc",        "calloc", "realloc", "reallocarray", "memalign", "posix_memalign",
    "aligned_alloc", "valloc", "pvalloc", "mallocx",      "rallocx",  "xallocx",
    "sdallocx",      "dallocx", "malloc_default", "malloc_zone_*", "malloc_aligned", "zalloc_aligned",
    NULL};

static const char *const entries[] = {
    "operator new*", "operator delete*", "_Znw*", "_Zna*", "_Zdl*", "_Zda*", "newImpl*",
    "fallback_impl*", "tc_new*", "tc_delete*", "tc_free*", "imalloc", "imalloc_body",
    "__rust_alloc*", "__rust_realloc", "__rust_dealloc", "__rustc::__rust_*", "__rg_*", "__rdl_*",
    "slow_alloc<*", "tcmalloc::tcmalloc_internal::SampleifyAllocation*", "MallocHook::*", "_ZN10MallocHook*",
    /* Sampling profilers unwind from within their signal handlers. */
    "perf_signal_handler", "pprof::profiler::perf_signal_handler*", "CpuProfiler::prof_handler*",
    "ProfileHandler::SignalHandler*", NULL};

static const char *const internals[] = {
    "_rjem_*", "je_*", "prof_backtrace*", "prof_tctx_create", "prof_alloc_prep", "prof_unwind_*",
    "tcmalloc::*", "_ZN8tcmalloc*", "TCMalloc*", "DoSampledAllocation*", "do_malloc*", "_mi_*",
    "snmalloc::*", "tikv_jemalloc*", "jemallocator::*", "jemalloc_pprof::*", "mimalloc::*",
    "_int_malloc", "_int_free*", "_int_realloc", "sysmalloc", "cfree", "HeapProfileTable::*",
    "GetStackTrace*", "GetStackFrames*", "absl::GetStack*",
    "ProfileData::*", "_Unwind_Backtrace", "unw_backtrace",
    "backtrace::*", "pprof::*", "_ZN9backtrace*", "_ZN5pprof*", "__restore_rt", "_sigtramp",
    "__kernel_rt_sigreturn", NULL};

static const char *const standard[] = {
    "std::*", "__gnu_cxx::*", "core::*", "alloc::*", "hashbrown::*", "_ZNSt*", "_ZNKSt*", "_ZSt*",
    "_ZNSs*", "_ZN9__gnu_cxx*", "_ZN3std*", "_ZN4core*", "_ZN5alloc*", "_ZN9hashbrown*", "strdup",
    "__strdup", "strndup", "__libc_start_*", NULL};

static const char *const internal_libraries[] = {
    "libjemalloc*", "libtcmalloc*", "libmimalloc*", "libprofiler.so*", "libunwind*",
    "libheaptrack*", NULL};
static const char *const standard_libraries[] = {
    "libc.so*", "libc-2.*", "libstdc++*", "libc++*", "libgcc_s*", "libpthread*", "ld-musl*", NULL};
/* clang-format on */

static bool is_listed(const char *name, const char *const *list)
{
    for (; *list; list++) {
        if (*name != **list)
            continue;
        size_t length = strcspn(*list, "*");
        if (strncmp(name, *list, length) == 0 &&
            ((*list)[length] || !name[length] || name[length] == '(' || name[length] == '@'))
            return true;
    }
    return false;
}

static bool is_allocator_entry(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(allocator_prefixes); i++)
        if (*name == *allocator_prefixes[i] && text_starts_with(name, allocator_prefixes[i]))
            name += strlen(allocator_prefixes[i]);
    return is_listed(name, allocator_entries);
}

/* Passes what comes before a function's own path: Pyroscope's "file.rs:12 - ", the return type of a
 * C++ template, and Rust's "<" or "<T as ". */
static const char *path_start(const char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    const char *start = name;
    size_t depth = 0;
    for (const char *at = name; *at && (*at != '(' || depth); at++) {
        depth += *at == '<';
        depth -= *at == '>' && depth;
        if (*at == ' ' && !depth && !text_starts_with(start, "operator "))
            start = at + 1;
    }
    if (text_starts_with(start, anonymous))
        return start + strlen(anonymous);
    if (*start != '<')
        return start;
    start += strspn(start, "<&");
    const char *trait = strstr(start, " as "), *colons = strstr(start, "::");
    return trait && colons > trait ? trait + strlen(" as ") : start;
}

enum native_role native_library_role(const char *path)
{
    const char *name = text_base_name(path);
    return is_listed(name, internal_libraries)   ? NATIVE_INTERNAL
           : is_listed(name, standard_libraries) ? NATIVE_STANDARD
                                                 : NATIVE_OTHER;
}

enum native_role native_function_role(const char *name)
{
    if (*name == '[')
        return native_library_role(name + 1);
    if (strpbrk(name, " <("))
        name = path_start(name);
    if (is_allocator_entry(name) || is_listed(name, entries) ||
        (strstr(name, "GlobalAlloc>::") && strstr(name, " as core::alloc::")))
        return NATIVE_ENTRY;
    return is_listed(name, internals)  ? NATIVE_INTERNAL
           : is_listed(name, standard) ? NATIVE_STANDARD
                                       : NATIVE_OTHER;
}
