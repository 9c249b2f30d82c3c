/* Private to the JSON renderer: the pieces that several documents share, and the function that
 * fills each document. Functions that return JSON return a new reference. */
#pragma once

#include "base/json.h"
#include "diff/analysis/source.h"
#include "diff/memory_results.h"
#include "diff/scorecard.h"

json_t *interval_to_json(double low, double high);
json_t *points_to_json(const point_list *points);
json_t *deciding_to_json(const struct deciding_change *deciding);
json_t *memory_parts_to_json(const struct memory_parts *parts);
json_t *texts_to_json(const text_vector *texts);
json_t *memory_points_to_json(const memory_point_list *points);
json_t *diff_row_to_json(const struct diff_row *row);

/* NULL gives null. */
json_t *estimate_to_json(const struct estimate *estimate);
json_t *side_to_json(const struct side_summary *side);
json_t *traffic_to_json(const struct traffic *traffic);
json_t *gate_to_json(const struct gate *gate);

void put_measure(json_t *object, const struct measure *measure);
void put_location(json_t *object, const struct location *location);
void put_confidence(json_t *object, bool is_confident);
void put_messages(json_t *object, const text_vector *warnings, const text_vector *notes);
void put_release(json_t *object, const struct release_info *release);
void put_stacks(json_t *object, const struct stack_set *stacks);

void put_diff(json_t *document, const struct diff_result *diff);
void put_scorecard(json_t *document, const struct scorecard *card);
void put_top(json_t *document, const struct top_result *top);
void put_history(json_t *document, const struct history_result *history);
void put_leaks(json_t *document, const struct leaks_result *leaks);
void put_memory(json_t *document, const struct memory_result *memory);
void put_postmortem(json_t *document, const struct postmortem_result *postmortem);
void put_fleet(json_t *document, const struct fleet_result *fleet);
void put_why(json_t *document, const struct why_result *why);
void put_source(json_t *document, const struct source_result *source);
void put_services(json_t *document, const service_list *services);
void put_releases(json_t *document, const release_list *releases);
void put_snapshots(json_t *document, const char *key, const snapshot_list *snapshots);
void put_status(json_t *document, const struct status_result *status);
