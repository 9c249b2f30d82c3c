/* Most stacks of a new release are those of the last, with lines that have moved. So the first
 * stack with some functions is stored whole, as a base, and later ones as their shifts from it.
 *
 * The shifts of a stack are text, with a character for each frame from the leaf on, which SQL can
 * read with unicode(). Its code is twice the size of the shift, plus one unless the shift is
 * positive. Zeros at the end are left out. A second text has the shifts of the functions' first
 * lines, counted from where they would be had each function moved as a whole. */
#pragma once

#include "base/buffer.h"

/* Of one frame. A start_line of 0 is unknown. */
struct frame_lines {
    int64_t line, start_line;
};

struct line_shifts {
    struct buffer lines, starts;
    size_t count;                   /* of the frames so far */
    size_t line_count, start_count; /* of the characters in each text */
};

/* Adds the next frame. False if it has moved too far to be told in this way. */
bool line_shifts_add(struct line_shifts *shifts, struct frame_lines base, struct frame_lines moved);

/* For SCOPED. */
void line_shifts_release(struct line_shifts *shifts);

/* The lines of the next frame. Moves on in both texts. */
struct frame_lines line_shifts_apply(const char **lines, const char **starts,
                                     struct frame_lines base);
