/* GET /pyroscope/render-diff, which older versions of Profiles Drilldown ask in place of Diff. */
#pragma once

#include "server/http/http.h"
#include "server/querier/selection.h"

MUST_USE struct error *render_diff(const struct querier_call *call, const http_fields *parameters,
                                   struct buffer *out);
