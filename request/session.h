/* What one request has open, and the reading of its sides. Private to this room. */
#pragma once

#include "diff/analysis/history.h"
#include "diff/side/resolve.h"
#include "request/request.h"

struct session {
    struct arena *arena;
    const struct request *request;
    struct store *store; /* NULL until a side needs it */
    bool is_reading;
    VECTOR(struct store *) opened; /* the store, unless it was lent, and those of directories */
    const char *likely_service;    /* of the last stored side */
    struct series_cache series_cache;
    bool has_read_input;
};

/* For SCOPED. */
void session_close(struct session *session);

/* Opens session->store if it is not open yet. */
MUST_USE struct error *session_need_store(struct session *session);

/* Reads or resolves each text. *out is an array of `count` sides. */
MUST_USE struct error *session_open_sides(struct session *session, const char *const *texts,
                                          size_t count, struct side ***out);

/* The one operand, or `current`. */
MUST_USE struct error *session_open_one_side(struct session *session, struct side **out);

/* The sides to compare: --compare and the operands, with `previous` and `current` for those that
 * are not given. */
text_vector session_compared_texts(struct session *session, text_vector given);

/* Opens those. */
MUST_USE struct error *session_open_compared_sides(struct session *session, text_vector given,
                                                   struct side ***sides, size_t *count);

MUST_USE struct error *session_answer_gate(struct session *session, struct result *out);

/* Keeps a check from passing on stale sides, and has it name the other signals that rose. */
MUST_USE struct error *session_qualify_check(struct session *session, struct side *const sides[2],
                                             struct diff_result *diff);

/* `history`, and the history of one row for `why`. */
MUST_USE struct error *session_answer_history(struct session *session, struct history_result *out);
MUST_USE struct error *session_trace_row(struct session *session,
                                         const struct diff_options *options,
                                         struct why_result *why);

MUST_USE struct error *session_digest_history(struct session *session, const char *service,
                                              struct digest_job *job);

MUST_USE struct error *session_answer_memory(struct session *session, struct result *out);
MUST_USE struct error *session_answer_postmortem(struct session *session, struct result *out);
MUST_USE struct error *session_answer_fleet(struct session *session, struct result *out);

MUST_USE struct error *session_answer_list(struct session *session, struct result *out);
MUST_USE struct error *session_answer_status(struct session *session, struct result *out);

/* For a diff or a top of these sides that is to be HTML, fills result->other_metrics. */
void session_add_other_metrics(struct session *session, struct side **sides, struct result *result);
