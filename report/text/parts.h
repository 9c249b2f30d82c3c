/* Private to the room: what each result says to a person, as text or as Markdown. */
#pragma once

#include "diff/analysis/source.h"
#include "diff/memory_results.h"
#include "diff/scorecard.h"
#include "report/text/table.h"
#include "report/text/wording.h"

void print_diff(struct printer *printer, const struct diff_result *diff);
void print_diff_comment(struct printer *printer, const struct diff_result *diff);
void print_scorecard(struct printer *printer, const struct scorecard *card);
void print_top(struct printer *printer, const struct top_result *top);
void print_history(struct printer *printer, const struct history_result *history);
void print_leaks(struct printer *printer, const struct leaks_result *leaks);
void print_memory_report(struct printer *printer, const struct memory_result *memory);
void print_postmortem(struct printer *printer, const struct postmortem_result *postmortem);
void print_fleet(struct printer *printer, const struct fleet_result *fleet);
void print_why(struct printer *printer, const struct why_result *why);
void print_source(struct printer *printer, const struct source_result *source);
void print_services(struct printer *printer, const service_list *services);
void print_releases(struct printer *printer, const release_list *releases);
void print_snapshots(struct printer *printer, const snapshot_list *snapshots);
void print_status(struct printer *printer, const struct status_result *status);

/* Parts of more than one report. */
void print_sides(struct printer *printer, const struct side_summary *sides, size_t count,
                 const char *unit);
void print_gate(struct printer *printer, const struct gate *gate); /* accepts NULL */
void table_add_callers(struct table *table, const struct location *location, size_t most_count);
void print_service_history(struct printer *printer, const struct history_service *service);
void print_first_step(struct printer *printer);

/* "1.2 GiB: 600.0 MiB live heap, 580.0 MiB garbage and idle heap"... */
const char *wording_memory_parts(struct arena *arena, const struct memory_parts *memory);

/* "the container's limit of 2.0 GiB". */
const char *wording_limit(struct arena *arena, const struct memory_limit *limit, const char *unit);

/* A table of each part at that time, at the end, and throughout. */
void print_memory_course(struct printer *printer, const memory_point_list *points,
                         int64_t since_unix_ns, const char *since_title, const char *end_title);

/* In text, warnings are left to the command, which writes them to standard error. */
void print_messages(struct printer *printer, const text_vector *warnings, const text_vector *notes);

/* " --metric M --service S", as far as a suggested command needs them. `service` may be NULL. */
const char *scope_flags(struct arena *arena, const struct measure *measure, const char *service);

/* Parts of a diff, in the full report and in the comment. */
void print_verdict(struct printer *printer, const struct diff_result *diff);
void print_other_rows(struct printer *printer, const struct diff_result *diff);
void print_perf_table(struct printer *printer, const struct diff_result *diff);
void print_diff_background(struct printer *printer, const struct diff_result *diff);
void print_diff_next_step(struct printer *printer, const struct diff_result *diff);

/* A release as a side of a suggested command. One named "latest" needs a prefix. */
const char *release_operand(struct arena *arena, const char *name);
