/* Go's text profiles that count stacks: goroutine, threadcreate and a program's own.
 *
 *     goroutine profile: total 31
 *     9 @ 0x487dee 0x41896e */
#include "profile/formats.h"

#include "profile/text_record.h"

static bool header_take(struct lines *lines, struct bytes *name, int64_t *total)
{
    struct bytes line;
    if (!lines_take(lines, &line))
        return false;
    *name = scan_word(&line);
    return scan_text(&line, "profile: total") && bytes_to_integer(line, total);
}

static bool count_text_matches(struct lines lines)
{
    struct bytes name;
    int64_t total = 0;
    return header_take(&lines, &name, &total);
}

static struct error *count_text_read(struct builder *builder, struct lines *lines)
{
    struct address_space space = {.builder = builder};
    struct bytes header_name = {0};
    int64_t total = 0;
    header_take(lines, &header_name, &total);
    const char *name = builder_text(builder, header_name);
    TRY(builder_add_metric(builder, name, "count"));
    builder_set_sampling(builder, name, "count", 1);
    TRY(address_space_take_map(&space, lines));
    double listed = 0;
    for (struct bytes line; lines_take_content(lines, &line) && !bytes_start_with(line, "---");) {
        int64_t count = 0;
        struct text_record record;
        if (!scan_integer(&line, &count) || !scan_text(&line, "@"))
            return error_new(ERROR_BAD_INPUT, "expected a record such as \"9 @ 0x487dee\"");
        TRY(text_record_read(&space, lines, line, &record));
        TRY(builder_add_site(builder, &count, record.label_set, 0));
        listed += (double)count;
    }
    if (listed < (double)total)
        return truncated_profile_error("its records hold less than its header says");
    return NULL;
}

const struct text_format count_text_format = {count_text_matches, count_text_read};
