/* Names what people give in place of a profile, and what to do about it. */
#include "profile/formats.h"

#include "base/text.h"

enum { QUOTED_BYTES = 120, INSPECTED_BYTES = 1024 };

static const struct signature {
    const char *start, *part; /* the text starts with one, and holds the other early on */
    const char *message;
} signatures[] = {
    {"<", "<svg", "this is an SVG picture, not a profile"},
    {"<", "/debug/pprof/", "this is the HTML index of /debug/pprof/; fetch /debug/pprof/heap"},
    {"<?xml", "<Error", "this is an XML error reply, not a profile"},
    {"<", ">", "this is an HTML page, not a profile; it may be a login or error page"},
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
    {"version https://git-lfs", " ", "this is a Git LFS pointer; run 'git lfs pull'"},
    {"SQLite format 3", " ", "this is an SQLite database, not a profile; give a store with --db"},
    {"\177ELF", "E", "this is an executable, not a profile; give it with --binary"},
    {"PK\3\4", "K", "this is a zip archive; unpack it first"},
    {"\x28\xb5\x2f\xfd", "/", "this is compressed with zstd; only gzip is read"},
    {"\3757zXZ", "X", "this is compressed with xz; only gzip is read"},
    {"BZh", "1AY&SY", "this is compressed with bzip2; only gzip is read"},
    {"JAVA PROFILE", " ", "this is a Java heap dump, not a profile"},
    {"\x1f\xef\xbf\xbd", "\b",
     "this gzip file was damaged by being saved as text; download it again"},
};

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

struct error *wrong_format_error(struct bytes input, struct bytes text)
{
    while (text.size && (is_blank(text.data[0]) || text.data[0] == '\n'))
        text = bytes_from(text, 1);
    if (!text.size)
        return error_new(ERROR_BAD_INPUT, "the profile is empty");
    if (perf_data_has_magic(input))
        return error_new(ERROR_BAD_INPUT, "perf.data is read only from an uncompressed file; "
                                          "otherwise give the output of 'perf script'");
    if (is_chrome_trace(text))
        return error_new(ERROR_BAD_INPUT,
                         "this is a Chrome trace, as the Performance panel saves, not a profile; "
                         "record a .cpuprofile, as 'node --cpu-prof' does");
    struct bytes head = bytes_before(text, MIN(text.size, INSPECTED_BYTES));
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (bytes_start_with(head, signatures[i].start) && bytes_contain(head, signatures[i].part))
            return error_new(ERROR_BAD_INPUT, "%s", signatures[i].message);
    if (is_text(head))
        return text_error(head);
    if (bytes_start_with(input, "\xff\xfe") || bytes_start_with(input, "\xfe\xff"))
        return error_new(ERROR_BAD_INPUT,
                         "binary data was saved as UTF-16 text, as PowerShell's > does, and cannot "
                         "be recovered; download it again with 'curl -o FILE'");
    return error_new(ERROR_BAD_INPUT, "this is not a profile in a known format");
}
