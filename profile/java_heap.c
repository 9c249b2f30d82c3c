/* Java's text heap profile. The bytes come before the objects:
 *
 *     --- heapz 1 ---
 *     format = java
 *     resolution = bytes
 *        7048     1 @ 0x00000003 0x00000004 */
#include "profile/formats.h"

#include "profile/heap_sample.h"
#include "profile/java_symbols.h"

/* The file does not state it. */
#define JAVA_PERIOD_BYTES (512 * KIB)

static bool java_heap_matches(struct lines lines)
{
    return bytes_start_with(lines.rest, "--- heapz 1 ---");
}

static struct error *java_heap_read(struct builder *builder, struct lines *lines)
{
    struct address_space space = {.builder = builder};
    struct bytes line;
    lines_take(lines, &line);
    TRY(heap_declare(builder, HEAP_COLUMNS_IN_USE, JAVA_PERIOD_BYTES));
    TRY(java_symbols_take(&space, lines));
    while (lines_take_content(lines, &line) && !bytes_start_with(line, "---")) {
        struct heap_sample sample = {0};
        if (bytes_contain(line, "="))
            continue;
        if (!scan_integer(&line, &sample.in_use.bytes) ||
            !scan_integer(&line, &sample.in_use.objects) || !scan_text(&line, "@"))
            return error_new(ERROR_BAD_INPUT, "expected a record such as \"7048 1 @ 0x00000003\"");
        TRY(address_space_push_list(&space, line, ADDRESS_EXACT));
        TRY(heap_add(builder, sample));
    }
    return java_symbols_check(builder);
}

const struct text_format java_heap_format = {java_heap_matches, java_heap_read};
