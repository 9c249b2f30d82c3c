/* From argv to an invocation. */
#pragma once

#include "cli/command.h"

/* NULL if there is none of that name. */
const struct command *command_find(const char *name);

/* Fills the options and operands of out->command from `arguments`, whose first element is ignored.
 * If they ask for help, sets *wants_help and stops. */
MUST_USE struct error *arguments_parse(int count, char **arguments, bool *wants_help,
                                       struct invocation *out);

/* The position of the first argument that is neither a flag nor a flag's value; `count` if none. */
int arguments_find_operand(int count, char **arguments);

/* As if it had been typed. `value` may be NULL. */
MUST_USE struct error *arguments_add_flag(struct invocation *invocation, const char *name,
                                          const char *value);
