/* Private to the room: what each result says to a person, as text or as Markdown. */
#pragma once

#include "diff/analysis/source.h"
#include "report/text/table.h"
#include "report/text/wording.h"

void view_diff(struct printer *printer, const struct diff_result *diff);
void view_diff_comment(struct printer *printer, const struct diff_result *diff);
void view_top(struct printer *printer, const struct top_result *top);
void view_history(struct printer *printer, const struct history_result *history);
void view_leaks(struct printer *printer, const struct leaks_result *leaks);
void view_why(struct printer *printer, const struct why_result *why);
void view_source(struct printer *printer, const struct source_result *source);
void view_services(struct printer *printer, const service_list *services);
void view_releases(struct printer *printer, const release_list *releases);
void view_snapshots(struct printer *printer, const snapshot_list *snapshots);
void view_status(struct printer *printer, const struct status_result *status);

/* Parts of more than one view. */
void view_sides(struct printer *printer, const struct side_summary *sides, size_t count,
                const char *unit);
void view_gate(struct printer *printer, const struct gate *gate); /* accepts NULL */
void view_callers(struct table *table, const struct place *place, size_t most_count);
void view_service_history(struct printer *printer, const struct history_service *service);
void view_first_step(struct printer *printer);

/* In text, warnings are left to the command, which writes them to standard error. */
void view_remarks(struct printer *printer, const text_vector *warnings, const text_vector *notes);

/* " --metric M --service S", as far as a suggested command needs them. `service` may be NULL. */
const char *view_scope_flags(struct arena *arena, const struct measure *measure,
                             const char *service);

/* Parts of a diff, in the full report and in the comment. */
void view_verdict(struct printer *printer, const struct diff_result *diff);
void view_other_rows(struct printer *printer, const struct diff_result *diff);
void view_computed_table(struct printer *printer, const struct diff_result *diff);
void view_diff_background(struct printer *printer, const struct diff_result *diff);
void view_diff_next_step(struct printer *printer, const struct diff_result *diff);

/* The change to put beside a verdict: the profiles' total, unless only the gauge (which may be
 * NULL) shows what the verdict says. */
const struct estimate *view_deciding_change(const struct estimate *total,
                                            const struct estimate *gauge);
