/* A report with --server. The server gets the command as it was typed, and renders every output
 * from one result, so that they agree with each other and with the exit status. */
#pragma once

#include "cli/remote.h"
#include "request/answer.h"

/* As remote_choose(); but NULL too if every side is a file or a URL, which needs no store. */
MUST_USE struct error *remote_choose_for_report(const struct invocation *invocation,
                                                const struct remote **out);

MUST_USE struct error *remote_answer(const struct remote *server,
                                     const struct invocation *invocation,
                                     const struct answer_plan *plan, struct answer *out);
