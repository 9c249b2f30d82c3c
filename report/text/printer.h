/* Headings, paragraphs and lists, as terminal text or as Markdown. Each report is written once
 * against this and report/text/table.h. All text passes through here on its way out, so this is the
 * one place where it is made printable and escaped. */
#pragma once

#include "base/text.h"

struct printer {
    struct arena *arena; /* for whatever a report composes */
    struct buffer *out;
    const char *store_path;     /* for suggested commands; or NULL */
    const char *repeated_flags; /* for suggested comparisons */
    bool is_markdown, has_colour;
    size_t width;  /* 0 for no wrapping and no shortening */
    bool owes_gap; /* an empty line comes before the next block */
};

enum tone { TONE_PLAIN, TONE_FAINT, TONE_STRONG, TONE_BAD, TONE_GOOD, TONE_DOUBT };

void print_title(struct printer *printer, const char *text);
PRINTF(2, 3) void print_heading(struct printer *printer, const char *format, ...);

/* A paragraph whose first words stand out. `rest` follows them with nothing between. */
void print_headline(struct printer *printer, enum tone tone, const char *lead, const char *rest);

PRINTF(2, 3) void print_paragraph(struct printer *printer, const char *format, ...);

/* A further line of the paragraph or item before it, indented by `indent` in text. */
PRINTF(3, 4) void print_line(struct printer *printer, size_t indent, const char *format, ...);

/* A further line whose text wraps clear of its label. */
void print_labelled(struct printer *printer, const char *label, const char *text);

/* An item of the list that a heading began. `lead` may be "". */
void print_item(struct printer *printer, enum tone tone, const char *lead, const char *rest);

/* A heading and its items; nothing if there are none. */
void print_list(struct printer *printer, const char *heading, const text_vector *items);

/* "PURPOSE: pprof-diff ARGUMENTS", never wrapped, so that it can be pasted. */
PRINTF(3, 4)
void print_command(struct printer *printer, const char *purpose, const char *format, ...);

/* For blocks that are laid out elsewhere: writes the gap that is owed, and owes the next. */
void printer_begin_block(struct printer *printer);

/* Adds text that is already printable: coloured for a terminal, or escaped for Markdown. */
void printer_add(struct printer *printer, enum tone tone, const char *text);
