/* Private to `source`: instructions, from objdump. */
#pragma once

#include "diff/analysis/source.h"

/* Replaces each function's sampled file offsets with the instructions around them. */
MUST_USE struct error *source_disassemble(struct arena *arena, const struct stack_set *stacks,
                                          const char *binary_path, struct source_result *result);
