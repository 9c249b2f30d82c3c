/* --help, from the tables of commands and flags. */
#pragma once

#include "base/buffer.h"
#include "cli/command.h"

/* "-o, --output FILE", and its help with its default. The manual words them alike. */
const char *help_flag_synopsis(struct arena *arena, const struct flag *flag);
const char *help_flag_meaning(struct arena *arena, const struct flag *flag);

/* "pprof-diff top [flags] [SIDE]". */
const char *help_usage(struct arena *arena, const struct command *command);

void help_write_overview(struct buffer *out);
void help_write_command(const struct command *command, struct buffer *out);
