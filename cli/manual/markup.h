/* The few shapes that the manual is made of, in roff and in Markdown. Every text is plain: a markup
 * escapes it. */
#pragma once

#include "base/buffer.h"

struct markup {
    void (*heading)(struct buffer *out, const char *text);
    void (*subheading)(struct buffer *out, const char *text);
    void (*paragraph)(struct buffer *out, const char *text);
    void (*verbatim)(struct buffer *out, const char *lines);

    /* A list of terms is one call of list() and then one of term() for each. */
    void (*list)(struct buffer *out, const char *title_of_terms);
    void (*term)(struct buffer *out, const char *term, const char *meaning);
};

extern const struct markup roff_markup, markdown_markup;
