#include "store/sqlite/line_shifts.h"

#include "base/text.h"

/* Codes stay below UTF-16's surrogates, which are no characters. */
enum { LARGEST_SHIFT = 0xd800 / 2 - 1, ZERO_CODE = 1 };

/* Lines are any numbers that a profile holds, so sums may wrap. */
static int64_t plus(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static int64_t minus(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

static bool shift_put(struct buffer *text, size_t *length, size_t position, int64_t shift)
{
    if (!shift || shift < -LARGEST_SHIFT || shift > LARGEST_SHIFT)
        return !shift;
    buffer_repeat(text, ZERO_CODE, position - *length);
    *length = position + 1;
    int64_t code = shift > 0 ? 2 * shift : 1 - 2 * shift;
    if (code >= 0x800) {
        buffer_add_char(text, (char)(0xe0 | code >> 12));
        buffer_add_char(text, (char)(0x80 | (code >> 6 & 0x3f)));
    } else if (code >= 0x80) {
        buffer_add_char(text, (char)(0xc0 | code >> 6));
    }
    buffer_add_char(text, (char)(code < 0x80 ? code : 0x80 | (code & 0x3f)));
    return true;
}

static int64_t shift_take(const char **text)
{
    int32_t code = **text ? text_next_character(text) : ZERO_CODE;
    return code % 2 ? -(code / 2) : code / 2;
}

static int64_t expected_start(struct frame_lines base, int64_t shift)
{
    return base.start_line ? plus(base.start_line, shift) : 0;
}

bool line_shifts_add(struct line_shifts *shifts, struct frame_lines base, struct frame_lines moved)
{
    size_t position = shifts->count++;
    int64_t shift;
    return !__builtin_sub_overflow(moved.line, base.line, &shift) &&
           shift_put(&shifts->lines, &shifts->line_count, position, shift) &&
           shift_put(&shifts->starts, &shifts->start_count, position,
                     minus(moved.start_line, expected_start(base, shift)));
}

void line_shifts_release(struct line_shifts *shifts)
{
    buffer_release(&shifts->lines);
    buffer_release(&shifts->starts);
}

struct frame_lines line_shifts_apply(const char **lines, const char **starts,
                                     struct frame_lines base)
{
    int64_t shift = shift_take(lines);
    return (struct frame_lines){plus(base.line, shift),
                                plus(expected_start(base, shift), shift_take(starts))};
}
