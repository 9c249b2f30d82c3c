/* Names what people give in place of a profile, and what to do about it. */
#include "profile/formats.h"

#include "base/text.h"

enum { QUOTED_BYTES = 120, INSPECTED_BYTES = 1024 };

#define PACKED(what) \
    "this is " what ", which is read only from a whole file, and with the package libarchive13"

struct signature {
    const char *start, *part; /* the text starts with one, and holds the other early on */
    const char *message;
};

/* Files that are made on purpose, and kept beside profiles. */
static const struct signature other_files[] = {
    {"<", "<svg", "this is an SVG picture, not a profile"},
    {"go 1.", " trace",
     "this is a Go execution trace, not a profile; open it with 'go tool trace'"},
    {"go1.", " heap dump", "this is a Go heap dump, not a profile"},
    {"goroutine ", "]:\n", "this is a goroutine dump, not a profile; fetch it without debug=2"},
    {"{", "\"node_fields\"",
     "this is a V8 heap snapshot, not a profile; record one with 'node --heap-prof'"},
    {"{", "speedscope.app", "this is a speedscope file; record folded stacks or pprof instead"},
    {"{", "\"preprocessedProfileVersion\"",
     "this is a Firefox Profiler file; record folded stacks or pprof instead"},
    {"FLR", "R", "this is a Java Flight Recorder file; convert it to folded stacks with jfrconv"},
    {"Nettrace", "N", "this is a .NET trace, not a profile"},
    {"#", "# Overhead", "this is the output of 'perf report'; give that of 'perf script'"},
    {"# HELP ", " ", "this is Prometheus metrics text, not a profile"},
    {"SQLite format 3", " ", "this is an SQLite database, not a profile; give a store with --db"},
    {"\177ELF", "E", "this is an executable, not a profile; give it with --binary"},
    {"JAVA PROFILE", " ", "this is a Java heap dump, not a profile"},
};

/* What a failed download leaves. */
static const struct signature replies[] = {
    {"<", "/debug/pprof/", "this is the HTML index of /debug/pprof/; fetch /debug/pprof/heap"},
    {"<?xml", "<Error", "this is an XML error reply, not a profile"},
    {"<", ">", "this is an HTML page, not a profile; it may be a login or error page"},
    {"version https://git-lfs", " ", "this is a Git LFS pointer; run 'git lfs pull'"},
};

static const struct signature wrappers[] = {
    {"PK\3\4", "K", PACKED("a zip archive")},
    {"\x28\xb5\x2f\xfd", "/", PACKED("compressed with zstd")},
    {"\4\"M\x18", "M", PACKED("compressed with lz4")},
    {"\3757zXZ", "X", PACKED("compressed with xz")},
    {"BZh", "1AY&SY", PACKED("compressed with bzip2")},
    {"\x1f\xef\xbf\xbd", "\b",
     "this gzip file was damaged by being saved as text; download it again"},
};

static struct error *signature_error(const struct signature *signatures, size_t count,
                                     struct bytes head)
{
    for (size_t i = 0; i < count; i++)
        if (bytes_start_with(head, signatures[i].start) && bytes_contain(head, signatures[i].part))
            return error_new(ERROR_BAD_INPUT, "%s", signatures[i].message);
    return NULL;
}

bool perf_data_has_magic(struct bytes input)
{
    return bytes_start_with(input, "PERFILE2") || bytes_start_with(input, "2ELIFREP");
}

bool is_chrome_trace(struct bytes text)
{
    struct bytes head = bytes_before(text, MIN(text.size, INSPECTED_BYTES));
    if (bytes_start_with(text, "["))
        return bytes_contain(head, "\"ph\"") && bytes_contain(head, "\"pid\"");
    return bytes_start_with(text, "{") && bytes_contain(text, "\"traceEvents\"");
}

static bool is_text(struct bytes head)
{
    for (size_t i = 0; i < head.size; i++)
        if (head.data[i] < '\t' ||
            (head.data[i] > '\r' && head.data[i] < ' ' && head.data[i] != '\033'))
            return false;
    return true;
}

static struct error *text_error(struct bytes head)
{
    struct bytes rest;
    bool is_json = bytes_start_with(head, "{") || bytes_start_with(head, "[");
    if (!is_json)
        bytes_split(head, "\n", &head, &rest);
    return error_new(ERROR_BAD_INPUT, "this is %s, not a profile in a known format: \"%.*s%s\"",
                     is_json ? "JSON" : "text", (int)MIN(head.size, QUOTED_BYTES), head.data,
                     head.size > QUOTED_BYTES ? "..." : "");
}

static struct error *wrapper_error(struct bytes input, struct bytes head)
{
    if (perf_data_has_magic(input))
        return error_new(ERROR_BAD_INPUT, "perf.data is read only from an uncompressed file; "
                                          "otherwise give the output of 'perf script'");
    TRY(signature_error(wrappers, COUNT_OF(wrappers), head));
    if (is_text(head))
        return NULL;
    if (bytes_contain(head, "ustar"))
        return error_new(ERROR_BAD_INPUT, PACKED("a tar archive"));
    if (bytes_start_with(input, "\xff\xfe") || bytes_start_with(input, "\xfe\xff"))
        return error_new(ERROR_BAD_INPUT,
                         "binary data was saved as UTF-16 text, as PowerShell's > does, and cannot "
                         "be recovered; download it again with 'curl -o FILE'");
    return NULL;
}

struct error *wrong_format_error(struct bytes input, struct bytes text, enum likeness *out)
{
    while (text.size && (is_blank(text.data[0]) || text.data[0] == '\n'))
        text = bytes_from(text, 1);
    struct bytes head = bytes_before(text, MIN(text.size, INSPECTED_BYTES));
    *out = LIKENESS_OTHER_FILE;
    if (is_chrome_trace(text))
        return error_new(ERROR_BAD_INPUT,
                         "this is a Chrome trace, as the Performance panel saves, not a profile; "
                         "record a .cpuprofile, as 'node --cpu-prof' does");
    bool is_page = bytes_contain(head, "<html"); /* which may hold a picture */
    if (!is_page)
        TRY(signature_error(other_files, COUNT_OF(other_files), head));
    *out = LIKENESS_HIDDEN;
    TRY(wrapper_error(input, head));
    *out = LIKENESS_NONE;
    TRY(signature_error(replies, COUNT_OF(replies), head));
    if (!text.size)
        return error_new(ERROR_BAD_INPUT, "the profile is empty");
    return is_text(head) ? text_error(head)
                         : error_new(ERROR_BAD_INPUT, "this is not a profile in a known format");
}
