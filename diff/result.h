/* The result model: everything that a report shows, already computed, selected and ordered. Strings
 * are raw, so a renderer escapes them. Values are means per process in `unit`; NAN means unknown.
 */
#pragma once

#include "base/units.h"
#include "diff/noise_model.h"
#include "diff/status.h"

enum verdict {
    VERDICT_NO_CHANGE,
    VERDICT_IMPROVED,
    VERDICT_REGRESSED,
    VERDICT_MIXED,
    VERDICT_INSUFFICIENT,
    VERDICT_LEAK,
    VERDICT_NO_LEAK,
};

enum row_key { BY_DEFAULT, BY_OWNER, BY_LEAF, BY_STACK, BY_TYPE, BY_PACKAGE, BY_MODULE, BY_LINE };

enum row_status { ROW_REGRESSED, ROW_IMPROVED, ROW_REMOVED, ROW_NEW, ROW_UNCHANGED };

enum compute { COMPUTE_NONE, COMPUTE_DELTA, COMPUTE_DELTA_ABS, COMPUTE_RATIO, COMPUTE_WDIFF };

enum severity { SEVERITY_INFO, SEVERITY_WARNING, SEVERITY_CRITICAL };

enum finding_state { FINDING_NEW, FINDING_RESOLVED, FINDING_PERSISTENT };

/* The words of the command-line contract: "NO SIGNIFICANT CHANGE", "owner", "regressed"... */
const char *verdict_name(enum verdict verdict);
const char *row_key_name(enum row_key key);
const char *row_status_name(enum row_status status);
const char *compute_name(enum compute compute);
const char *severity_name(enum severity severity);
const char *finding_state_name(enum finding_state state);

/* Adds a formatted sentence to a result's warnings or notes. */
#define ADD_MESSAGE(arena, list, ...) VECTOR_PUSH(arena, list, arena_printf(arena, __VA_ARGS__))

/* What is measured. */
struct measure {
    const char *kind, *metric;
    const char *unit;         /* "bytes", or "bytes/second" for a rate */
    const char *objects_unit; /* "count" or "count/second"; NULL without an object count */
    enum row_key by;
    text_vector metrics; /* every sample type of this kind, to choose from; empty in a history */
};

/* A change without the part that a change of traffic may explain. */
struct adjusted_change {
    double delta, low, high, error;
    double baseline; /* the least that the baseline would have had at the newer side's traffic */
};

struct estimate {
    double base, new, delta;
    double low, high;    /* the 95% interval of delta */
    double error;        /* its standard error */
    double detectable;   /* the smallest rise that would be found four times out of five */
    bool is_significant; /* beyond noise and traffic */
    bool may_be_traffic; /* it is not, but only if traffic had the largest effect that it can */
    struct adjusted_change adjusted;
    double gap_z; /* by how many errors all processes of a side lie far above the other's; or 0 */
};

/* Requests a second to one process. */
struct traffic {
    double base, new;   /* NAN if there is no counter */
    double ratio;       /* of new to base; 1 if unknown */
    const char *source; /* the counter; NULL if the ratio is a guess from allocation, or unknown */
};

/* NULL if there is neither a counter nor a guess. */
static inline const struct traffic *traffic_if_known(const struct traffic *traffic)
{
    return traffic->source || traffic->ratio != 1 ? traffic : NULL;
}

/* The parts of one process's RSS, which add up to it. */
struct memory_parts {
    double rss;
    double live, garbage; /* the second with idle heap that is not released */
    double stacks, runtime;
    double other; /* outside Go; below 0 where the runtime has mapped pages that it never touched */
};

struct side_summary {
    const char *selector;    /* as the user wrote it */
    const char *description; /* what it resolved to, in a phrase, without the counts below */
    const char
        *lasting_selector; /* of a stored side, one that no deploy or clock changes; or NULL */
    const char *service, *release; /* NULL unless there is exactly one */
    size_t process_count, snapshot_count, observation_count;
    size_t stale_count, warmup_count; /* snapshots that were left out, by cause */
    int64_t first_unix_ns, last_unix_ns;
    double total;
    double replica_count; /* processes that ran at once, on average; 0 if unknown */
};

/* Where a row is. */
struct location {
    const char *name; /* by stack: the leaf's */
    const char *file; /* "" if unknown */
    int64_t line;
    const char *via;    /* by owner: the first frame of the main module, if another; or NULL */
    const char *dso;    /* the base name of its mapping, or "" */
    text_vector frames; /* by stack: leaf first */
};

/* Of a row by stack: what tells it from the other rows of its function, in any comparison. */
struct short_text location_stack_id(const struct location *location);

/* Whole stacks, for flame graphs, call graphs, folded output and source. Names are filtered,
 * transformed and paired, and each distinct stack appears once. */
struct stack_frame {
    const char *name, *file;
    int64_t line;     /* with DETAIL_LINES or DETAIL_ADDRESSES; otherwise 0 */
    uint64_t address; /* with DETAIL_ADDRESSES: its offset in the mapped file; otherwise 0 */
    int64_t start_line;
    const char *dso;
    bool is_within_noise; /* the change of its function, with all that this calls */
};

/* A side's processes are dealt into at most this many groups, to bound the size of a stack. */
enum { MOST_PROCESS_GROUPS = 8 };

struct stack {
    const uint32_t *frames; /* leaf first; there may be none */
    uint32_t depth;
    double base, new;
    double variance;              /* of new - base, for this stack alone */
    double base_noise, new_noise; /* the measured variance within a process; adds up over stacks */
    const double *groups;         /* the mean in each group of the base, then of the newer side */
};

enum stack_detail { DETAIL_NONE, DETAIL_FUNCTIONS, DETAIL_LINES, DETAIL_ADDRESSES };

/* diff/stats/node_sum.h judges the change of several stacks together. */
struct stack_set {
    struct measure measure;
    bool has_base; /* otherwise there is one side, in `new` */
    double base_total, new_total;
    struct noise_model model;
    double critical_z, min_change;
    size_t group_counts[2]; /* of each side; 0 for a side with one process */
    bool has_no_verdict;    /* there are too few data to mark anything */
    bool is_total_within_noise;
    VECTOR(struct stack_frame) frames;
    VECTOR(struct stack) stacks;
};

struct diff_row {
    struct location location;
    const char *renamed_from; /* or NULL */
    enum row_status status;
    struct estimate estimate;
    double delta_objects;
    bool is_outside_verdict; /* the profiler's own allocations */
    double baseline_percent; /* with `compute`; NAN if the row is not in the baseline */
    const double *computed;  /* with `compute`: one for each side after the first; NAN is blank */
};

struct rename {
    const char *from, *to;
    const char *rule; /* "major version", "moved package"... */
};

/* The deepest function whose change, with all that it calls, explains part of a rise. */
struct cause {
    const char *name;
    struct estimate estimate;
};
typedef VECTOR(struct cause) cause_list;

/* Memory or work that went from one function to another, under a caller that did not change. */
struct move {
    const char *from, *to, *caller;
    double amount;
};
typedef VECTOR(struct move) move_list;

/* The figure that a verdict rests on. */
struct deciding_change {
    const char *label; /* "live heap", "inuse_space"... */
    struct estimate estimate;
    bool is_of_gauge; /* it is from the runtime's gauges, not from the profiles */
    bool is_of_rows;  /* the total alone decides nothing, so this is the largest row or cause */
};

struct finding {
    const char *id; /* stable: "dominant-site", "steady-growth"... */
    enum severity severity;
    enum finding_state state;
    const char *subject;          /* a function, or NULL */
    const char *summary, *advice; /* a sentence each */
};

/* A figure from outside the compared metric: RSS, GC pauses, lock waits... */
struct context_figure {
    const char *id;    /* stable: "rss", "gc_pause_mean"... */
    const char *label; /* "RSS", "GC pause, mean" */
    const char *unit;
    double base, new;
};

enum gate_outcome { GATE_PASSED = 0, GATE_FAILED = 1, GATE_UNDECIDED = 3 }; /* the exit status */

/* "passed", "failed" or "undecided". */
const char *gate_outcome_name(enum gate_outcome outcome);

struct gate_rule {
    const char *name; /* "verdict", "--max-growth 10%"... */
    enum gate_outcome outcome;
    const char *reason;
};

struct gate {
    enum gate_outcome outcome;
    VECTOR(struct gate_rule) rules;
    const char *other_rises; /* a clause on signals that `check` does not judge; or NULL */
};

struct diff_result {
    struct measure measure;
    enum verdict verdict;
    bool is_confident;
    bool has_noise_model;       /* false with --noise off: intervals are then points */
    struct side_summary *sides; /* base, new, and any further ones */
    size_t side_count;
    struct estimate total;
    const struct estimate *gauge; /* the same by the runtime's gauges, or NULL; if there is one, it
                                 decides whether the total changed */
    struct deciding_change deciding;
    const struct traffic *traffic;     /* or NULL */
    size_t learned_release_count;      /* earlier releases that the noise was learned from */
    const struct memory_parts *memory; /* of the base and the newer side; or NULL */
    cause_list causes;                 /* the largest first; none is nested in another */
    move_list moves;

    /* To be shown with NO SIGNIFICANT CHANGE, beside total.detectable. */
    const char *largest_row_name; /* or NULL */
    double largest_row_detectable, new_row_detectable;
    const char *advice; /* what would sharpen the verdict or make one possible; or NULL */

    /* Significant rows first, then by size; with `compute`, in the order of --sort. Already cut to
     * --top for each of the four sections; see diff_row_section(). */
    VECTOR(struct diff_row) rows;
    size_t other_count;             /* the rest, so that rows add up to the total */
    size_t other_significant_count; /* of those, the ones that only --top left out */
    double other_delta;

    enum compute compute;
    bool shows_dso;

    VECTOR(struct rename) renames;
    VECTOR(struct finding) findings;
    VECTOR(struct context_figure) context;
    text_vector warnings;           /* reasons to doubt the result */
    text_vector notes;              /* explanations and next steps */
    struct gate *gate;              /* for `check`; or NULL */
    const struct stack_set *stacks; /* if asked for; or NULL */
};

/* Which of the four sections lists a row: its status, or for one within noise, the status that it
 * would have had. Never ROW_UNCHANGED. */
enum row_status diff_row_section(const struct diff_row *row);

struct top_row {
    struct location location;
    double flat, cum;
};

struct top_result {
    struct measure measure;
    struct side_summary side;
    VECTOR(struct top_row) rows;
    size_t other_count;
    double other_flat;
    text_vector warnings, notes;
    const struct stack_set *stacks; /* or NULL */
    const char *saved;              /* the opaque text of a saved baseline, or NULL */
};

struct point {
    int64_t time_unix_ns;
    double value;
};
typedef VECTOR(struct point) point_list;

struct history_release {
    struct release_info info;
    double total, total_error; /* of the rows that match --function, if that is given */
    bool has_change; /* false for the first; otherwise against the one that it replaced: */
    const char *replaced;
    struct estimate change;
    struct deciding_change deciding;
    double traffic_ratio;
    const char *cause; /* or NULL */
    enum verdict verdict;
    bool is_confident;
    const struct estimate *gauge; /* as in a diff; or NULL */
    const struct diff_row *mover; /* the largest significant row, or NULL */
    double live_heap_bytes, rss_bytes;
    point_list points; /* the total through the release's time, at most 48 points */
};

/* The release at which a row moved to another level. */
struct change_point {
    const char *name, *release;
    struct estimate estimate; /* all releases before it against all from it on */
};

/* A rise since an anchor: the last accepted release, else the oldest of the last 20. */
struct drift {
    const char *since;
    struct deciding_change change;
    const char *cause; /* or NULL */
};

struct history_service {
    const char *service;
    struct measure measure;
    VECTOR(struct history_release) releases; /* oldest first */
    bool has_overall; /* with three releases or more: the last against the first */
    struct estimate overall;
    const struct estimate *overall_gauge; /* or NULL */
    struct deciding_change overall_deciding;
    enum verdict overall_verdict;
    const struct drift *drift;                 /* or NULL */
    VECTOR(struct change_point) change_points; /* with --function */
};

struct history_result {
    const char *function; /* the pattern, or NULL */
    VECTOR(struct history_service) services;
    text_vector warnings, notes;
};

/* In rising order of concern. */
enum growth_status {
    GROWTH_NONE,
    GROWTH_GREW,    /* but it does not keep growing */
    GROWTH_FILLING, /* earlier processes grew alike, and then stopped */
    GROWTH_YOUNG,   /* it is growing, and it is too early to say what it is */
    GROWTH_LEAK,
};

/* "unchanged", "grew", "filling" or "leak". What is young so far only grew. */
const char *growth_status_name(enum growth_status status);

struct leak_row {
    struct location location;
    const char *unit;
    enum growth_status status;
    double per_hour, low, high; /* since the onset, for each process, with its 95% interval */
    double now;
    double kept_share;     /* of what it allocated meanwhile, 0 to 1; or NAN */
    int64_t onset_unix_ns; /* or 0 */
    int64_t rise_ns;       /* for how long it was seen to grow, or else for how long it was seen */
    bool is_from_start;    /* it has grown since it was first seen */
    double ends_at;        /* where earlier releases suggest that it stops; or NAN */
    const char *remark;    /* "follows traffic", "as in earlier releases"...; or NULL */
    text_vector instances; /* in which it grows */
    point_list points;     /* in the process that the report features */
};
typedef VECTOR(struct leak_row) leak_row_list;

/* Whether something was watched for long enough to give its pace by the hour: five minutes. */
bool pace_is_hourly(int64_t watched_ns);

struct memory_point {
    int64_t time_unix_ns;
    struct memory_parts parts;  /* all but `rss` are NAN if the page does not give them */
    double goroutines, traffic; /* the second in requests a second */
};
typedef VECTOR(struct memory_point) memory_point_list;

struct memory_limit {
    double value;        /* NAN if none is known */
    const char *source;  /* "--limit", "container" or "GOMEMLIMIT"; or NULL */
    const char *held;    /* what is held against it: "RSS", "the live heap"... */
    double now;          /* that figure, in the process that is nearest to it */
    double seconds_left; /* NAN if nothing grows in a process that still runs */
};

struct leaks_result {
    struct measure measure;
    enum verdict verdict;
    struct side_summary side;
    int64_t window_ns;       /* the longest stretch of one process that was examined */
    size_t collection_count; /* the most that one process had; a verdict needs `needed_count` */
    size_t needed_count;
    const char *summary;  /* a clause with the deciding figure and its cause */
    const char *cause;    /* the function that leaks most; or NULL */
    const char *unjudged; /* such a clause on RSS, where it leaks and no limit is known; or NULL */
    struct leak_row total;
    leak_row_list rows;
    size_t other_count;
    leak_row_list others; /* what else grows: the live heap, goroutines, parts of RSS */
    struct memory_limit limit;

    /* The process that grows most, or else the longest. */
    const char *instance, *release; /* or NULL */
    memory_point_list memory;
    const char *memory_change; /* which part of its RSS grew, and what to do; or NULL */

    const char *advice; /* or NULL */
    text_vector warnings, notes;
    const struct gate *gate; /* or NULL */
};

struct why_part {
    const char *name;
    double base, new;
};
typedef VECTOR(struct why_part) why_parts;

struct why_process {
    size_t side; /* 0 for base, 1 for new */
    const char *instance;
    int64_t process;
    double value, error;
};

struct why_result {
    struct measure measure;
    struct side_summary sides[2];
    struct diff_row row;
    why_parts callers; /* the paths to it, nearest caller first, joined by " < " */
    why_parts lines;   /* file:line */
    why_parts sizes;   /* object sizes */
    VECTOR(struct why_process) processes;
    const struct history_service *history; /* of this row, for stored sides; or NULL */
    text_vector warnings, notes;
};

enum result_type {
    RESULT_DIFF,
    RESULT_TOP,
    RESULT_HISTORY,
    RESULT_LEAKS,
    RESULT_WHY,
    RESULT_SOURCE,
    RESULT_SERVICES,
    RESULT_RELEASES,
    RESULT_SNAPSHOTS,
    RESULT_STATUS,
    RESULT_GATE,
    RESULT_MEMORY,
    RESULT_POSTMORTEM,
    RESULT_FLEET,
    RESULT_PROFILE, /* only `profile`, to be written as pprof */
};

struct result {
    enum result_type type;
    union {
        const struct diff_result *diff;
        const struct top_result *top;
        const struct history_result *history;
        const struct leaks_result *leaks;
        const struct why_result *why;
        const struct source_result *source;
        const service_list *services;
        const release_list *releases;
        const snapshot_list *snapshots;
        const struct status_result *status;
        const struct scorecard *scorecard;
        const struct memory_result *memory;
        const struct postmortem_result *postmortem;
        const struct fleet_result *fleet;
    };
    const struct profile *profile;      /* the newer side, if it was asked for */
    const struct result *other_metrics; /* the same diff or top of each, for HTML */
    size_t other_metric_count;
};

/* "diff", "top", "snapshots"... */
const char *result_type_name(enum result_type type);

/* The stacks of a diff or a top, if it has them; otherwise NULL. */
const struct stack_set *result_stacks(const struct result *result);
