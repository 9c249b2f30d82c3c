/* The formats that are read, each in a file of its name. recognize.c tries them in turn.
 * To add one, define its struct and list it there. */
#pragma once

#include "profile/builder.h"
#include "profile/scanner.h"

struct binary_format {
    bool (*matches)(struct bytes input);
    struct error *(*read)(struct builder *builder, struct bytes input);
};

/* The text is UTF-8 with LF. `read` starts at the line that `matches` accepted; if it fails, the
 * number of the last line that it took is added to the error. */
struct text_format {
    bool (*matches)(struct lines lines);
    struct error *(*read)(struct builder *builder, struct lines *lines);
    enum likeness (*likeness)(struct lines lines); /* NULL if a match leaves no doubt */
};

extern const struct binary_format pprof_format, cpu_binary_format;
extern const struct text_format heap_text_format, count_text_format, contention_text_format,
    thread_text_format, java_heap_format, jemalloc_format, perf_script_format, perf_frames_format,
    v8_format, folded_format;

/* Whether the input is text or begins as pprof files do, and so is no archive and not compressed.
 */
bool format_is_plain(struct bytes input);

/* Reads `input`, which is not compressed, in whichever format it has. Sets the builder's likeness.
 */
MUST_USE struct error *format_read(struct builder *builder, struct bytes input);

/* Says what an input that no format matches is instead. `text` is the input, decoded. */
MUST_USE struct error *wrong_format_error(struct bytes input, struct bytes text,
                                          enum likeness *out);

/* Whether the text is what Chrome's Performance panel saves, as an object or as a list. */
bool is_chrome_trace(struct bytes text);

/* Whether the input is a perf.data file, which only perf itself can read. */
bool perf_data_has_magic(struct bytes input);

/* Readers stop at a trailer or a memory map, and would never see what `>>` has put after it. `own`
 * is the format of the first profile, or NULL if that is no text. */
MUST_USE struct error *format_check_no_second_profile(struct lines lines,
                                                      const struct text_format *own);
