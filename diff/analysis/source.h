/* The values of a function line by line, or instruction by instruction. This module sums; the text
 * of the lines is filled in by request/source.h. */
#pragma once

#include "diff/stats/node_sum.h"

struct source_values {
    struct node_sum flat, cum;
    bool is_significant; /* the change of `cum` */
};

struct source_line {
    int64_t number;   /* 0 if unknown */
    uint64_t address; /* in a disassembly */
    const char *text; /* or NULL */
    bool is_sampled;
    bool follows_gap; /* lines before it are left out */
    struct source_values values;
};
typedef VECTOR(struct source_line) source_lines;

struct source_function {
    const char *name, *file, *dso;
    const char *path;   /* where its text was found, or NULL */
    int64_t start_line; /* 0 if unknown */
    struct source_values values;
    source_lines lines; /* in order */
};

struct source_result {
    struct measure measure;
    const char *pattern;
    bool has_base, is_disassembly;
    double base_total, new_total;
    const struct side_summary *sides;         /* one, or two with has_base; NULL if unknown */
    VECTOR(struct source_function) functions; /* the largest first */
    size_t other_count;                       /* that match too, beyond --top */
    text_vector warnings, notes;
};

/* Sums the sampled lines of the `top_count` largest functions (0 is all) that match `pattern`, a
 * regular expression or a whole name. Lines are the newer side's: where a function starts at
 * another line in the base, its lines are shifted to match. Fails with ERROR_USAGE for a bad
 * pattern. */
MUST_USE struct error *source_sum(struct arena *arena, const struct stack_set *stacks,
                                  const char *pattern, bool is_by_address, size_t top_count,
                                  struct source_result *out);

/* Adds sampled values to a line, as when two addresses fall in one instruction. */
void source_line_absorb(struct source_line *line, const struct source_line *sampled,
                        const struct stack_set *stacks);

/* Leaves out the lines that are far from both the first line and every sampled one. */
void source_elide(source_lines *lines);
