/* The text of a side, for callers that ask no whole question. */
#pragma once

#include "request/request.h"

/* What the text of a stored side selects, of every kind unless request->diff.kind is set. */
MUST_USE struct error *request_resolve(struct arena *arena, const struct request *request,
                                       struct store *store, const char *side,
                                       struct resolved_side *out);

/* Whether a side is written as a URL or as host:port. */
bool request_side_is_url(const char *side);
