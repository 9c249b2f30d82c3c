/* Sets of stacks built in code. */
#pragma once

#include "diff/result.h"

/* Of inuse_space, where a change of three standard errors is beyond noise. */
struct stack_set *test_stacks_new(struct arena *arena, bool has_base);

/* `path` is root first, and a frame is "NAME[ FILE LINE[ START_LINE]]": "main.main;a.Put a.go 40".
 */
void test_stacks_add(struct arena *arena, struct stack_set *set, const char *path, double base,
                     double new, double error);
