/* The part of `source` that reads files: it finds source text, or disassembles a binary. */
#pragma once

#include "base/flags.h"
#include "diff/analysis/source.h"
#include "request/source_options.h"

/* Fills a struct source_options. */
extern const struct flag source_flags[];

/* Annotates the functions that match `pattern`. `stacks` has DETAIL_LINES, or DETAIL_ADDRESSES to
 * disassemble `binary_path`. *out lives as long as `arena`. */
MUST_USE struct error *source_annotate(struct arena *arena, const struct stack_set *stacks,
                                       const char *pattern, const struct source_options *options,
                                       const char *binary_path, const struct source_result **out);
