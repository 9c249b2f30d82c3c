/* A result as the command line gives it: reports, warnings and an exit status. A server makes the
 * same for a command with --server, and sends it as JSON. */
#pragma once

#include "base/json.h"
#include "request/request.h"

/* The report in the format that was asked for, and the copies of --json, --html and
 * --save-profile. */
enum output { OUTPUT_JSON, OUTPUT_HTML, OUTPUT_PROFILE, OUTPUT_REPORT, OUTPUT_COUNT };

/* How the answer is to be written. */
struct answer_plan {
    bool wants[OUTPUT_COUNT];
    bool wants_saved; /* a `top` in JSON goes to a file, where it can serve as a baseline */
};

/* Start with {0}. */
struct answer {
    struct arena arena;
    int exit_status;
    const char *waiting_for; /* why a gate is undecided, if asking again can change that; or NULL */
    text_vector warnings;
    struct buffer outputs[OUTPUT_COUNT];
};

/* Leaves it as {0}. For SCOPED too. */
void answer_release(struct answer *answer);

/* Has the request compute what the plan needs. */
void answer_prepare(const struct answer_plan *plan, struct request *request);

MUST_USE struct error *answer_render(const struct answer_plan *plan, const struct request *request,
                                     const struct result *result, struct answer *out);

/* These add the plan, and how `report` fits the terminal, to a document, and read them back. */
void answer_plan_to_json(const struct answer_plan *plan, const struct report_options *report,
                         json_t *document);
struct answer_plan answer_plan_from_json(const json_t *document, struct report_options *report);

json_t *answer_to_json(const struct answer_plan *plan, const struct answer *answer);

/* Fails with ERROR_BAD_INPUT unless the document holds all that the plan wants. */
MUST_USE struct error *answer_from_json(const struct answer_plan *plan, const json_t *document,
                                        struct answer *out);
