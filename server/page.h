/* The files of the web page, which are built into the executable. The page uses relative URLs and
 * keeps its state in the fragment, so it works under any path prefix that ends in a slash. */
#pragma once

#include "base/common.h"

/* The strictest policy that the page works under. The call graph is shown from a blob. */
#define PAGE_CONTENT_SECURITY_POLICY                                                  \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; " \
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

struct page_file {
    const char *content_type;
    struct bytes content; /* lives as long as the program */
};

/* `path` is what follows the prefix, such as "/" or "/app.js". False if there is no such file. */
bool page_find(const char *path, struct page_file *out);
